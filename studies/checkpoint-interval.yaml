# How often should a day-long task save its state? Daly's rule gives 1,276 s for these costs.
scenario: checkpoint
params: { policy: fixed, work: 86400, mtbf: 3600, checkpointCost: 300, restartCost: 600, deadlineFactor: 1.9 }
sweep:
  interval: { from: 300, to: 4200, step: 300 }
compare: { by: interval, baseline: 1200 }
replications: 2000
