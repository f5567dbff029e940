import type { Cluster } from './cluster.ts';
import type { Job, Stage } from './job.ts';
import type { Node } from './node.ts';
import type { Task } from './task.ts';

/** A policy's answer: start this task on this node. */
export interface Placement {
  readonly task: Task;
  readonly node: Node;
  /** By default the node's lowest free slot. */
  readonly slot?: number;
}

/** What a policy may look at. It must change nothing that it finds here. */
export interface ClusterView {
  readonly now: number;
  readonly cluster: Cluster;
  readonly nodes: readonly Node[];
  readonly liveNodes: number;
  /** The number of jobs that have a task to start. */
  readonly runnableJobs: number;
  /** The earliest of those jobs, or the earliest that arrived after `job`. */
  runnableJob(after?: Job): Job | undefined;
  /** The id at which the ring of nodes resumes: one past the last node served. */
  readonly ringStart: number;
  /** The next node in the ring that has a free slot, or the next after `node`. It goes round without end. */
  freeNode(after?: Node): Node | undefined;
  /** Makes the engine call `next` at that later time, even if nothing happens then. */
  wakeAt(time: number): void;
}

/**
 * What a policy's `create` returns. Only `next` is needed. The engine reports changes through the other methods, for a
 * policy that keeps queues of its own.
 */
export interface Scheduler {
  /**
   * Called after all events of an instant, again and again while there is a free slot and a task that can start,
   * until it returns undefined. The engine checks the placement and starts the attempt.
   */
  next(): Placement | undefined;
  /** The id of the node for the first replica of each of these tasks' blocks. The other replicas are random. */
  placeBlocks?(tasks: readonly Task[]): readonly number[];
  /** These tasks of one stage have become pending, for the first time or again. Called just before `next`. */
  pending?(tasks: readonly Task[]): void;
  /** The job's running attempts or runnable stages have changed. */
  jobChanged?(job: Job): void;
  /** An attempt has left the node, or the node has been repaired. */
  slotFreed?(node: Node): void;
  /** A failure of the node has been detected. It may be up again already. */
  nodeLost?(node: Node): void;
  stageEnded?(stage: Stage): void;
  /** The work of its decisions so far, by a formula of its own. */
  readonly steps?: number;
  /** The rows of history that it holds. */
  readonly historyRows?: number;
}

/**
 * The earliest job with a task to start gets the next free slot in the ring.
 *
 * @example new Simulation({ cluster, settings, stream, scheduler: fifoScheduler, policyName: 'fifo' })
 */
export function fifoScheduler(view: ClusterView): Scheduler {
  return new FifoScheduler(view);
}

class FifoScheduler implements Scheduler {
  steps = 0;
  private readonly view: ClusterView;

  constructor(view: ClusterView) {
    this.view = view;
  }

  next(): Placement {
    const { view } = this;
    const job = view.runnableJob() as Job;
    const first = job.firstTask() as Task;
    this.steps++;
    if (first.preferredNode >= 0 && view.nodes[first.preferredNode].hasFreeSlot) {
      return { task: first, node: view.nodes[first.preferredNode] };
    }
    const node = view.freeNode() as Node;
    return { task: job.localTask(node) ?? first, node };
  }
}
