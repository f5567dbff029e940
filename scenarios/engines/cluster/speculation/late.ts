import type { Attempt } from '../attempt.ts';
import type { Stage } from '../job.ts';
import type { Node } from '../node.ts';
import { byTask, type Heartbeat, isBelow, type SpeculationRule } from './rule.ts';

const SLOW_SHARE = 0.25;
const SLOTS_PER_BACKUP = 10;

export const secondsLeft = (progress: number, age: number): number => (1 - progress) / (progress / age);

/** The value of this rank, from 0, in the merge of two sorted lists. */
function ranked(a: ArrayLike<number>, b: ArrayLike<number>, rank: number): number {
  // Bisects for how many of the rank + 1 least values come from `a`.
  let low = Math.max(0, rank + 1 - b.length);
  let high = Math.min(a.length, rank + 1);
  while (low < high) {
    const middle = (low + high) >> 1;
    if (a[middle] < b[rank - middle]) low = middle + 1;
    else high = middle;
  }
  return Math.max(low > 0 ? a[low - 1] : -Infinity, low <= rank ? b[rank - low] : -Infinity);
}

/** The interpolated 25th percentile of two rising lists together. */
export function lowerQuartile(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const place = SLOW_SHARE * (a.length + b.length - 1);
  const below = ranked(a, b, Math.floor(place));
  const above = ranked(a, b, Math.ceil(place));
  return above === below ? below : below + (place % 1) * (above - below);
}

/** Longest Approximate Time to End (Zaharia et al. 2008). */
export class Late implements SpeculationRule {
  /** The rates of each stage's finished tasks in rising order, from the first time that they are asked for. */
  private readonly finishedRates = new WeakMap<Stage, number[]>();

  maxBackups(slots: number): number {
    return Math.max(1, Math.floor(slots / SLOTS_PER_BACKUP));
  }

  choose(candidates: ReadonlyMap<Stage, readonly Attempt[]>, { now, progress }: Heartbeat): Attempt[] {
    const rateOf = (attempt: Attempt): number => progress(attempt) / (now - attempt.start);
    const slow: { attempt: Attempt; left: number }[] = [];
    for (const [stage, attempts] of candidates) {
      const rates: number[] = [];
      for (const { attempt } of stage.running) {
        if (attempt !== undefined && attempt.start < now) rates.push(rateOf(attempt));
        if (attempt?.twin !== undefined && attempt.twin.start < now) rates.push(rateOf(attempt.twin));
      }
      const bound = lowerQuartile(rates.sort(rising), this.ratesOf(stage));
      for (const attempt of attempts) {
        const done = progress(attempt);
        const age = now - attempt.start;
        if (isBelow(done / age, bound)) slow.push({ attempt, left: secondsLeft(done, age) });
      }
    }
    return slow.sort((a, b) => b.left - a.left || byTask(a.attempt, b.attempt)).map(({ attempt }) => attempt);
  }

  /**
   * A node is below the interpolated percentile exactly if at most ⌈place⌉ nodes, itself included, have no larger sum.
   * Counting needs no sort, and the progress only of the nodes whose successes do not settle the comparison.
   */
  nodeFilter({ nodes, liveNodes, progress }: Heartbeat): (node: Node) => boolean {
    const most = Math.ceil(SLOW_SHARE * (liveNodes - 1));
    const sums = new Map<Node, number>();
    let largestSlow = -Infinity;
    let minFast = Infinity;
    function sumOf(node: Node): number {
      if (node.running === 0) return node.successes;
      let sum = sums.get(node);
      if (sum === undefined) {
        sum = node.successes;
        for (const attempt of node.attempts) if (attempt !== undefined) sum += progress(attempt);
        sums.set(node, sum);
      }
      return sum;
    }
    return (node) => {
      const sum = sumOf(node);
      if (sum >= minFast || sum <= largestSlow) return sum >= minFast;
      let count = 0;
      for (let id = 0; id < nodes.length && count <= most; id++) {
        const other = nodes[id];
        if (!other.up || isBelow(sum, other.successes)) continue;
        if (other.successes + other.running <= sum || !isBelow(sum, sumOf(other))) count++;
      }
      if (count > most) minFast = sum;
      else largestSlow = sum;
      return count > most;
    };
  }

  succeeded({ task, start }: Attempt, now: number): void {
    const rates = this.finishedRates.get(task.stage);
    if (rates === undefined) return;
    // A task that has succeeded before is in the list already, under its old rate.
    if (task.node >= 0) rates.splice(rates.indexOf(1 / task.seconds), 1);
    const rate = 1 / (now - start);
    let at = rates.length;
    for (; at > 0 && rates[at - 1] > rate; at--) rates[at] = rates[at - 1];
    rates[at] = rate;
  }

  private ratesOf(stage: Stage): number[] {
    let rates = this.finishedRates.get(stage);
    if (rates === undefined) {
      rates = stage.tasks.filter(({ node }) => node >= 0).map(({ seconds }) => 1 / seconds);
      this.finishedRates.set(stage, rates.sort(rising));
    }
    return rates;
  }
}

const rising = (a: number, b: number): number => (a < b ? -1 : Number(a > b));
