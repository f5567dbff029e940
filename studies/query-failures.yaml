# Hive stores the result of each job on three nodes, and DryadLINQ recomputes what it loses. Who wins as nodes fail?
scenario: query
params: { query: q5, scaleFactor: 30, estimateSigma: 0 }
sweep:
  planner: [hive, dryadlinq, cost-based]
  nodeMtbf: [1000, 2000, 4000, 16000]
compare: { by: planner }
