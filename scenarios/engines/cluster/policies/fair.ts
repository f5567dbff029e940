import { Fifo } from '../../../kernel/index.ts';
import { IndexSet, NONE } from '../index-set.ts';
import type { Job } from '../job.ts';
import type { Node } from '../node.ts';
import type { ClusterView, Placement, Scheduler } from '../scheduler.ts';
import type { Task } from '../task.ts';
import { JobHeap } from './job-heap.ts';
import { NodeLists, type Search } from './node-lists.ts';
import { mapreducePolicy, type PolicyContext } from './policy.ts';

interface Share {
  readonly job: Job;
  readonly id: number;
  running: number;
  /** From then on it takes any node. Infinity until it is passed over, and again after a local launch. */
  patientUntil: number;
  /** The end of its latest timer in the queue. A local launch at the same instant can leave that to be used again. */
  queuedUntil: number;
  /** It is being passed over, so only a node with one of its blocks can serve it. */
  waiting: boolean;
  /** How many runnable stages it had when it was listed under the nodes with its blocks. 0 if it must be listed. */
  listedStages: number;
}

const before = (a: Share, b: Share): boolean => a.running < b.running || (a.running === b.running && a.id < b.id);

const waitingWithBlock: Search<Share> = (share, first, node) => {
  if (!share.waiting) return share.listedStages > 0 ? 'other' : 'stale';
  if (first !== undefined && !before(share, first)) return 'other';
  for (const { pending } of share.job.runnableStages) if (pending.localTo(node) !== undefined) return 'first';
  return 'stale';
};

function taskWithoutBlock(job: Job): Task | undefined {
  for (const { pending } of job.runnableStages) {
    if (pending.withoutBlock === 0) continue;
    let task = pending.first;
    while (task?.hasBlock) task = pending.from(task.index + 1);
    return task;
  }
  return undefined;
}

/**
 * The fair scheduler with delay scheduling: a slot goes to the job with the fewest running attempts that will take it.
 * A job that is passed over leaves the heap and is listed under the nodes with its blocks, so no offer asks it again
 * in vain, and no node is offered that nobody would take.
 */
class Fair implements Scheduler {
  steps = 0;
  private readonly view: ClusterView;
  private readonly wait: number;
  private readonly shares: Share[] = [];
  private readonly heap = new JobHeap();
  private readonly timers = new Fifo<{ share: Share; until: number }>();
  private readonly listed: NodeLists<Share>;
  /** A superset of the free nodes that have jobs listed. */
  private readonly wanted = new IndexSet();
  private alarm = -Infinity;

  constructor({ view, params }: PolicyContext) {
    this.view = view;
    this.wait = params.localityWait;
    this.listed = new NodeLists(view.nodes.length);
  }

  next(): Placement | undefined {
    const { view, wanted } = this;
    this.expire();
    let placement = this.heap.first === NONE ? undefined : this.offer(view.freeNode() as Node);
    // If that offer failed, all jobs are waiting now.
    while (placement === undefined && wanted.size > 0) {
      const node = view.nodes[wanted.nextInRing(view.ringStart)];
      if (node.hasFreeSlot) placement = this.offer(node);
      if (placement === undefined) wanted.delete(node.id);
    }
    if (placement !== undefined) this.steps += view.runnableJobs;
    else if (this.alarm <= view.now && this.timers.first !== undefined) {
      this.alarm = this.timers.first.until;
      view.wakeAt(this.alarm);
    }
    return placement;
  }

  pending(tasks: readonly Task[]): void {
    const share = this.shareOf(tasks[0].stage.job);
    share.listedStages = 0;
    this.file(share);
  }

  jobChanged(job: Job): void {
    this.file(this.shareOf(job));
  }

  slotFreed({ id }: Node): void {
    if (!this.listed.isEmpty(id)) this.wanted.add(id);
  }

  private offer(node: Node): Placement | undefined {
    const { now } = this.view;
    const waiter = this.listed.first(node.id, waitingWithBlock);
    for (;;) {
      const first = this.heap.first === NONE ? undefined : this.shares[this.heap.first];
      const share = waiter !== undefined && (first === undefined || before(waiter, first)) ? waiter : first;
      if (share === undefined) return undefined;
      const local = share.job.localTask(node);
      if (local !== undefined) {
        share.patientUntil = Infinity;
        return { task: local, node };
      }
      const task = share.patientUntil <= now ? share.job.firstTask() : taskWithoutBlock(share.job);
      if (task !== undefined) return { task, node };
      share.patientUntil = now + this.wait;
      if (share.patientUntil > now && share.patientUntil !== share.queuedUntil) {
        share.queuedUntil = share.patientUntil;
        this.timers.push({ share, until: share.patientUntil });
      }
      this.file(share);
    }
  }

  /** Puts the job in the heap, among the waiting, or nowhere. */
  private file(share: Share): void {
    const { job, patientUntil } = share;
    const stages = job.runnableStages.length;
    const timed = patientUntil > this.view.now && patientUntil < Infinity;
    share.running = job.running;
    share.waiting = stages > 0 && timed && taskWithoutBlock(job) === undefined;
    if (stages > 0 && !share.waiting) this.heap.put(share.id, share.running);
    else this.heap.delete(share.id);
    if (share.listedStages !== stages) share.listedStages = 0;
    if (share.waiting && share.listedStages === 0) this.list(share);
  }

  private list(share: Share): void {
    const { runnableStages } = share.job;
    share.listedStages = runnableStages.length;
    const { copies } = this.view.cluster;
    for (const { pending, blocks } of runnableStages) {
      for (let task = pending.first; task !== undefined; task = pending.from(task.index + 1)) {
        for (let copy = 0; copy < copies && task.hasBlock; copy++)
          this.listUnder(blocks[task.index * copies + copy], share);
        if (task.preferredNode !== NONE) this.listUnder(task.preferredNode, share);
      }
    }
  }

  private listUnder(node: number, share: Share): void {
    this.listed.add(node, share);
    this.wanted.add(node);
  }

  /** Also drops the leading timers that later ones have replaced. */
  private expire(): void {
    for (let timer = this.timers.first; timer !== undefined; timer = this.timers.first) {
      const current = timer.share.patientUntil === timer.until;
      if (timer.until > this.view.now && timer.until === timer.share.queuedUntil) return;
      this.timers.shift();
      if (current) this.file(timer.share);
    }
  }

  private shareOf(job: Job): Share {
    const { id } = job;
    this.shares[id] ??= {
      job,
      id,
      running: 0,
      patientUntil: Infinity,
      queuedUntil: -1,
      waiting: false,
      listedStages: 0,
    };
    return this.shares[id];
  }
}

/**
 * The fair scheduler with delay scheduling: a slot goes to the job with the fewest running attempts that will take it.
 *
 * @example const inner = fair.create(context); // in the create of a policy that builds on it
 */
export const fair = mapreducePolicy.define({ name: 'fair', create: (context) => new Fair(context) });
