# Daghighi and Chen: how much slower does each scheduler get at high load, as its believed rates get worse?
# Claim: Balanced-PANDAS is less sensitive than JSQ-MaxWeight.
# Balanced-PANDAS starves a few tasks here, so read meanInSystem, which is in proportion to the mean time.
# Each server has its own error at each level. For errors that all servers share, add: --set errorMode=non-local
scenario: locality
params: { servers: 500, racks: 10, hotFraction: 0.2, load: 0.95, errorMode: random }
sweep:
  policy: [jsq-maxweight, balanced-pandas]
  estimateError: [0, 0.05, 0.1, 0.2, 0.3]
robustness: { along: estimateError, nominal: 0, tolerance: 0.2 }
# A count, so that every change is paired over the same replications.
replications: 30
