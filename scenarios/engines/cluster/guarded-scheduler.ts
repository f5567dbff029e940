import type { PolicyGuard } from '../../kernel/index.ts';
import type { Job, Stage } from './job.ts';
import type { Node } from './node.ts';
import type { Placement, Scheduler } from './scheduler.ts';
import { Task } from './task.ts';

/**
 * Every call from the engine to a policy. It checks the answers, and names the policy and the time in any error. The
 * methods that run for each attempt have a `catch` of their own, so that they need no closure.
 */
export class GuardedScheduler {
  readonly policy: Scheduler;
  private readonly guard: PolicyGuard;
  private readonly nodes: readonly Node[];

  constructor(create: () => Scheduler, guard: PolicyGuard, nodes: readonly Node[]) {
    this.policy = guard.ask('create', 'an object with a method next()', create);
    this.guard = guard;
    this.nodes = nodes;
    if (typeof this.policy.next !== 'function')
      guard.fail('has no method next. Its create must return an object with a method next()');
  }

  next(): Placement | undefined {
    let placement: Placement | undefined;
    try {
      placement = this.policy.next();
    } catch (thrown) {
      this.guard.rethrow(thrown, 'next');
    }
    if (placement == null) return undefined;
    this.check(placement);
    return placement;
  }

  /** The node of each task's first replica, from a policy that has `placeBlocks`. */
  placeBlocks(tasks: readonly Task[]): number[] {
    const firsts = this.guard.call('placeBlocks', () => this.policy.placeBlocks?.(tasks));
    const { length } = this.nodes;
    return tasks.map((task, at) => {
      const first = firsts?.[at] as number;
      if (Number.isInteger(first) && first >= 0 && first < length) return first;
      return this.guard.fail(`put the block of ${task.name} on ${first}. Give an id from 0 to ${length - 1}`);
    });
  }

  jobChanged(job: Job): void {
    try {
      this.policy.jobChanged?.(job);
    } catch (thrown) {
      this.guard.rethrow(thrown, 'jobChanged');
    }
  }

  slotFreed(node: Node): void {
    try {
      this.policy.slotFreed?.(node);
    } catch (thrown) {
      this.guard.rethrow(thrown, 'slotFreed');
    }
  }

  pending(tasks: readonly Task[]): void {
    this.guard.call('pending', () => this.policy.pending?.(tasks));
  }

  nodeLost(node: Node): void {
    this.guard.call('nodeLost', () => this.policy.nodeLost?.(node));
  }

  stageEnded(stage: Stage): void {
    this.guard.call('stageEnded', () => this.policy.stageEnded?.(stage));
  }

  /** No event is left, so the policy will never be asked again. */
  failAsStalled(pendingTasks: number): never {
    this.guard.fail(
      `left ${pendingTasks} tasks pending on an idle cluster. Return a placement from next(), or call wakeAt(time)`,
    );
  }

  private check({ task, node, slot }: Placement): void {
    const { guard } = this;
    if (!(task instanceof Task) || node == null || this.nodes[node.id] !== node) {
      guard.fail(
        "gave no valid placement. Its next() must return { task, node }, with objects of the cluster's, or undefined",
      );
    }
    if (!task.startable) {
      const state = task.state === 'pending' ? 'waiting for lost input' : task.state;
      guard.fail(`chose ${task.name}, which is ${state}. Choose a task that is startable`);
    }
    if (!node.hasFreeSlot) {
      guard.fail(`chose node ${node.id}, which is ${node.up ? 'full' : 'down'}. Check hasFreeSlot first`);
    }
    if (
      slot !== undefined &&
      !(slot >>> 0 === slot && slot < node.machine.slots && node.attempts[slot] === undefined)
    ) {
      guard.fail(`chose slot ${slot} of node ${node.id}, which is no free slot. Leave slot out`);
    }
  }
}
