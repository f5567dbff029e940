import type { Machine } from '../cluster.ts';
import { IndexSet } from '../index-set.ts';
import type { Job, Stage } from '../job.ts';
import type { Node } from '../node.ts';
import type { ClusterView, Placement, Scheduler } from '../scheduler.ts';
import type { Task } from '../task.ts';
import { mapreducePolicy } from './policy.ts';

/** Nodes of one type, by rising id. */
export interface Peers {
  readonly capacity: number;
  readonly ids: readonly number[];
}

/**
 * Assigns blocks to nodes in proportion to capacity, by largest remainder. Gives each block's node, in rising order.
 */
export function deal(blocks: number, groups: readonly Peers[]): number[] {
  const total = groups.reduce((sum, { capacity, ids }) => sum + capacity * ids.length, 0);
  const dealt: number[] = [];
  const quotas = groups.map(({ capacity, ids }) => {
    const quota = (blocks * capacity) / total;
    for (let round = 1; round <= quota; round++) for (const id of ids) dealt.push(id);
    return { ids, remainder: quota % 1, served: 0 };
  });
  while (dealt.length < blocks) {
    let best: (typeof quotas)[number] | undefined;
    for (const each of quotas) {
      if (each.served === each.ids.length) continue;
      if (
        best === undefined ||
        (each.remainder - best.remainder || best.ids[best.served] - each.ids[each.served]) > 0
      ) {
        best = each;
      }
    }
    if (best !== undefined) dealt.push(best.ids[best.served++]);
  }
  return dealt.sort((a, b) => a - b);
}

/** Our reading of Naik et al. (2019): data goes where the capacity is, and work to the fastest free node. */
class Mtdls implements Scheduler {
  steps = 0;
  private readonly view: ClusterView;
  private readonly peers: readonly Peers[];
  private readonly fastestFirst: readonly Node[];
  private readonly ranks: Int32Array;
  /** A superset of the ranks of the free nodes. */
  private readonly free = new IndexSet();
  /** Each stage's pending tasks that read no block, the largest last. */
  private readonly reducers = new Map<Stage, Task[]>();

  constructor(view: ClusterView) {
    const ids = new Map<Machine, number[]>(view.cluster.groups.map(({ machine }) => [machine, []]));
    for (const { machine, id } of view.nodes) ids.get(machine)?.push(id);
    this.view = view;
    this.peers = Array.from(ids, ([{ cores, speed }, each]) => ({ capacity: cores * speed, ids: each }));
    this.fastestFirst = view.nodes.toSorted((a, b) => b.machine.speed - a.machine.speed || a.id - b.id);
    this.ranks = new Int32Array(view.nodes.length);
    this.fastestFirst.forEach(({ id }, rank) => {
      this.ranks[id] = rank;
      this.free.add(rank);
    });
  }

  placeBlocks(tasks: readonly Task[]): number[] {
    return deal(tasks.length, this.peers);
  }

  pending(tasks: readonly Task[]): void {
    const [{ stage }] = tasks;
    const added = tasks.filter(({ hasBlock }) => !hasBlock);
    if (added.length === 0) return;
    const all = added.concat(this.reducers.get(stage) ?? []);
    this.reducers.set(
      stage,
      all.sort((a, b) => a.fetchMb - b.fetchMb || b.index - a.index),
    );
  }

  slotFreed({ id }: Node): void {
    this.free.add(this.ranks[id]);
  }

  next(): Placement {
    const { free, fastestFirst, view } = this;
    let rank = free.next(0);
    for (; !fastestFirst[rank].hasFreeSlot; rank = free.next(rank)) free.delete(rank);
    const node = fastestFirst[rank];
    const job = view.runnableJob() as Job;
    const first = job.firstTask() as Task;
    this.steps += view.liveNodes;
    return { node, task: job.localTask(node) ?? (first.hasBlock ? first : this.largest(first.stage)) };
  }

  private largest(stage: Stage): Task {
    const tasks = this.reducers.get(stage) as Task[];
    let task = tasks.pop() as Task;
    while (!task.startable) task = tasks.pop() as Task;
    if (tasks.length === 0) this.reducers.delete(stage);
    return task;
  }
}

/**
 * After Naik et al. (2019): data goes where the capacity is, and work to the fastest free node.
 *
 * @example const inner = mtdls.create(context); // in the create of a policy that builds on it
 */
export const mtdls = mapreducePolicy.define({ name: 'mtdls', create: ({ view }) => new Mtdls(view) });
