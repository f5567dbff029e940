# The circuit switch fails after a minute of service, on average. How quickly must it be back?
# At a repair time of 0, a failure still stalls the racks that had a circuit, and they wait for the next tick.
scenario: hybrid-network
params: { circuitMtbfSec: 60, jobs: 6000, warmupJobs: 2000 }
sweep:
  policy: [c-through, helios, rotor]
  circuitRepairSec: [0, 1, 2, 5, 10, 20]
robustness: { along: circuitRepairSec, nominal: 0, tolerance: 0.2 }
replications: 100
