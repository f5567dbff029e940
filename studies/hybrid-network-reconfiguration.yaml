# How slow may the circuit switch be? Each policy is set against itself with a dark time of 10 ms.
scenario: hybrid-network
params: { warmupJobs: 1000 }
sweep:
  policy: [c-through, helios, rotor]
  workload: [hot-pairs, shuffle]
  reconfigMs: [0, 10, 50, 100, 250, 500, 750]
robustness: { along: reconfigMs, nominal: 10, tolerance: 0.1 }
replications: 60
