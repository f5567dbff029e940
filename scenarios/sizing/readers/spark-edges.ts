/** Which stages of a Spark application wait for which. */

/** Many stages at once, after many others, make a number of edges that grows with the square of the log. */
const MAX_EDGES = 5_000_000;

export interface CompletedStage {
  readonly id: number;
  readonly loggedParents: readonly number[];
  readonly submitted: number;
  readonly completed: number;
}

/**
 * Adaptive execution, and any job that reuses a shuffle, names a parent that is skipped. The stage that did its work
 * is the latest with the same last RDD.
 */
function shuffleParents(stages: readonly CompletedStage[], lastRdds: ReadonlyMap<number, number>): number[][] {
  const byId = new Map<number, number>();
  const byRdd = new Map<number | undefined, number>();
  return stages.map(({ id, loggedParents }, index) => {
    const parents = loggedParents.flatMap((parent) => byId.get(parent) ?? byRdd.get(lastRdds.get(parent)) ?? []);
    byId.set(id, index);
    if (lastRdds.has(id)) byRdd.set(lastRdds.get(id), index);
    return [...new Set(parents)];
  });
}

/**
 * The parents of each stage, as indexes. `stages` is in order of completion. The log does not say what the driver waited
 * for, so a stage also waits for all that completed while it could have run but had not been submitted.
 */
export function parentsOf(
  stages: readonly CompletedStage[],
  lastRdds: ReadonlyMap<number, number>,
  refuse: (message: string) => never,
): number[][] {
  const parents = shuffleParents(stages, lastRdds);
  const bySubmission = [...stages.keys()].sort((a, b) => stages[a].submitted - stages[b].submitted || a - b);
  // The completed stages that no other completed stage waited for. To wait for them is to wait for all.
  const latest = new Set<number>();
  let next = 0;
  let edges = 0;
  for (const index of bySubmission) {
    for (; next < index && stages[next].completed <= stages[index].submitted; next++) {
      for (const parent of parents[next]) latest.delete(parent);
      latest.add(next);
    }
    const lastParent = parents[index].reduce((last, parent) => Math.max(last, parent), -1);
    for (const earlier of latest) if (earlier > lastParent && earlier < index) parents[index].push(earlier);
    edges += parents[index].length;
    if (edges > MAX_EDGES)
      refuse(`the stages wait for each other in more than ${MAX_EDGES} pairs, the limit. Record a shorter run.`);
  }
  return parents.map((list) => list.sort((a, b) => a - b));
}
