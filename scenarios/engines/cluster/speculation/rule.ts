import type { Attempt } from '../attempt.ts';
import type { Stage } from '../job.ts';
import type { Node } from '../node.ts';

/** What a rule sees at one heartbeat. */
export interface Heartbeat {
  readonly now: number;
  readonly nodes: readonly Node[];
  readonly liveNodes: number;
  progress(attempt: Attempt): number;
}

export interface SpeculationRule {
  /** The most backups that may run at once on a cluster of this many slots. */
  maxBackups(slots: number): number;
  /** Of the attempts that may have a backup, by stage, those that should: the most urgent first. */
  choose(candidates: ReadonlyMap<Stage, readonly Attempt[]>, heartbeat: Heartbeat): Attempt[];
  /** Returns a test of which nodes may run a backup. */
  nodeFilter(heartbeat: Heartbeat): (node: Node) => boolean;
  succeeded?(attempt: Attempt, now: number): void;
}

/** Figures that differ by rounding alone count as equal, or tasks that are alike would back each other up. */
export const isBelow = (value: number, bound: number): boolean => value < bound - 1e-9 * Math.abs(bound);

export function byTask({ task: a }: Attempt, { task: b }: Attempt): number {
  return a.stage.job.id - b.stage.job.id || a.stage.index - b.stage.index || a.index - b.index;
}
