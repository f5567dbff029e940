# Daghighi and Chen: the schedulers with heavy-tailed task sizes, all of mean 1. FIFO is unstable at these loads.
# Claim: the results are like those with exponential sizes.
scenario: locality
params: { servers: 500, racks: 10, hotFraction: 0.2 }
sweep:
  serviceDistribution: [exponential, lognormal, pareto]
  policy: [jsq-maxweight, balanced-pandas, priority]
  load: [0.7, 0.95]
# Enough to rank the schedulers. Sound intervals for the heavy tails take hundreds: raise max.
replications: { precision: 0.03, min: 10, max: 15 }
