/** Edges grouped by task: those of task t are the entries `first[t]` up to, but not including, `first[t + 1]`. */
export interface Adjacency {
  readonly first: Int32Array;
  /** The task at the edge's other end. */
  readonly task: Int32Array;
  readonly cost: Float64Array;
}

/** Groups edges by their `owners` end, keeping their order. */
export function groupEdges(
  tasks: number,
  owners: readonly number[],
  others: readonly number[],
  costs?: readonly number[],
): Adjacency {
  const first = new Int32Array(tasks + 1);
  for (const owner of owners) first[owner + 1]++;
  for (let task = 0; task < tasks; task++) first[task + 1] += first[task];
  const next = first.slice();
  const task = new Int32Array(owners.length);
  const cost = new Float64Array(owners.length);
  owners.forEach((owner, edge) => {
    const slot = next[owner]++;
    task[slot] = others[edge];
    cost[slot] = costs?.[edge] ?? 0;
  });
  return { first, task, cost };
}

/** Parents before children (Kahn 1962). Tasks on a cycle, or downstream of one, are left out. */
export function topologicalOrder(children: Adjacency): Int32Array {
  const waitingFor = new Int32Array(children.first.length - 1);
  for (const child of children.task) waitingFor[child]++;
  const order = new Int32Array(waitingFor.length);
  let placed = 0;
  waitingFor.forEach((parents, task) => {
    if (parents === 0) order[placed++] = task;
  });
  for (let at = 0; at < placed; at++) {
    for (let edge = children.first[order[at]]; edge < children.first[order[at] + 1]; edge++) {
      if (--waitingFor[children.task[edge]] === 0) order[placed++] = children.task[edge];
    }
  }
  return order.subarray(0, placed);
}
