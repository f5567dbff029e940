# Daghighi and Chen: the schedulers close to capacity, with hot data. FIFO is left out, since it is unstable long before.
# Claims: Balanced-PANDAS is about four times faster than JSQ-MaxWeight, and Priority is not throughput optimal.
# A few tasks are starved here, so read meanInSystem, which is in proportion to the mean time.
scenario: locality
# Queues wander slowly here, and it takes a long window to tell that from growth.
params: { servers: 500, racks: 10, hotFraction: 0.2, tasks: 600000 }
sweep:
  load: [0.98, 0.99]
points:
  - { policy: balanced-pandas }
  - { policy: jsq-maxweight }
  - { policy: jsq-maxweight, countRunning: true } # The other reading of a queue's length
  - { policy: priority }
compare: { by: policy, baseline: balanced-pandas }
# A count, to bound the time: at 0.99 each replication warms up for 3 million tasks.
replications: 10
