# What link failures do to the bill, to foreground traffic and to deadlines, with core links that are at times too small
# for a neighbour's rerouted traffic.
scenario: inter-dc
params: { linkGbps: 20, linkRepairHours: 4 }
sweep:
  transferPolicy: [immediate, valley-fill, store-forward]
  linkMtbfHours: [50, 100, 200]
compare: { by: transferPolicy }
replications: 120
