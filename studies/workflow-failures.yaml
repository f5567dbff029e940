# What does each way of surviving failures cost a workflow, in delay and in processor time?
# This runs on a generated graph. For a Pegasus DAX or WfCommons file of your own, add: --set workflow=FILE
scenario: workflow
sweep:
  policy: [daly, none, fausit, mirror-all, primary-backup]
  mtbf: [10800, 21600, 43200, 86400, 172800, 345600] # 3 hours to 4 days
replications: 2000
