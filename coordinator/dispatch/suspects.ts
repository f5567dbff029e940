import type { Halt, Position, Shard, ShardResult, Slice } from '../../workers/shard.ts';
import { totalOf } from './ledger.ts';

/** A process may be killed by a person or a batch system too, so one such death proves nothing. */
const KILLS_ALONE = 5;
/**
 * Workers die for reasons of their own, and a shard is simply dealt out again. Only when that goes on and on is the
 * shard looked into, since a replication that takes a whole machine down would otherwise do so for ever.
 */
const DESERTIONS = { beforeTrials: 4, alone: 12 };

export type Trial = Pick<Shard, 'slices' | 'alone' | 'avoid'>;

export interface Ruling {
  /** What goes back among the ordinary work. */
  readonly innocent: Slice[];
  readonly guilty?: Position & { readonly reason: string };
  /** For the user. */
  readonly news?: string;
}

const holds = ({ point, from, count }: Slice, { key, replication }: Position): boolean =>
  point.key === key && replication >= from && replication < from + count;

/** A reason's further lines hold a program's log, which pages leave out. */
const onFirstLine = (text: string, more: string): string => text.replace(/$/m, () => more);

const firstOf = ([{ point, from }]: readonly Slice[]): Position => ({ key: point.key, replication: from });

/** The slices up to the `count`th replication, and those from there on. */
function cut(slices: readonly Slice[], count: number): [Slice[], Slice[]] {
  const [before, after]: Slice[][] = [[], []];
  let room = count;
  for (const slice of slices) {
    const taken = Math.min(room, slice.count);
    if (taken > 0) before.push({ ...slice, count: taken });
    if (taken < slice.count) after.push({ ...slice, from: slice.from + taken, count: slice.count - taken });
    room -= taken;
  }
  return [before, after];
}

function without(slices: readonly Slice[], at: Position): Slice[] {
  return slices.flatMap((slice) => {
    if (!holds(slice, at)) return slice;
    const [before, rest] = cut([slice], at.replication - slice.from);
    return [...before, ...cut(rest, 1)[1]];
  });
}

/** Pins down the replication that halted a shard, and tries it alone before it is given up. */
export class Suspects {
  /** Waiting to be dealt out. */
  readonly trials: Trial[] = [];
  private readonly counts = new Map<string, number>();
  private readonly repeatable: boolean;

  constructor(repeatable: boolean) {
    this.repeatable = repeatable;
  }

  /** `left` is what the halted shard did not bring. */
  judgeHalt(shard: Shard, { slices: brought, machine }: ShardResult, halt: Halt, left: Slice[]): Ruling {
    const { cause, at, by: avoid } = halt;
    if (cause === 'unfit' || left.length === 0) return { innocent: left };
    const home = at && left.find((slice) => holds(slice, at));
    const reason = avoid === undefined ? halt.reason : onFirstLine(halt.reason, ` on ${machine.host}`);
    // A model that cannot repeat would draw afresh in a trial, and so lose just its slowest or largest replications.
    if (!this.repeatable && cause !== 'killed') {
      const culprit = home ? (at as Position) : firstOf(left);
      return {
        innocent: without(left, culprit),
        guilty: { ...culprit, reason: home ? reason : `ran beside one that ${reason}` },
      };
    }
    // Memory is shared, so only an idle worker gives a fair trial. Time is not, and waiting for one would be dear.
    const alone = cause === 'memory' || cause === 'killed' ? 'worker' : 'process';
    const news = this.newsOf(halt);
    if (at === undefined || home === undefined) {
      this.trials.push({ slices: left, alone, avoid });
      return { innocent: [], news };
    }
    const innocent = without(left, at);
    const fairTrial = brought.length === 0 && (shard.alone === 'worker' || shard.alone === alone);
    if (fairTrial && (cause !== 'killed' || this.count('kill', at) >= KILLS_ALONE))
      return { innocent, guilty: { ...at, reason: onFirstLine(reason, ', also when it was tried alone') } };
    this.trials.push({ slices: [{ point: home.point, from: at.replication, count: 1 }], alone, avoid });
    return { innocent, news };
  }

  /** The shard's worker vanished while it ran `left`. With nobody to say where it was, the shard is halved. */
  judgeDesertion(shard: Shard, left: Slice[]): Ruling {
    if (left.length === 0) return { innocent: [] };
    const at = firstOf(left);
    if (shard.alone !== 'worker' && this.count('desertion', at) < DESERTIONS.beforeTrials) return { innocent: left };
    const size = totalOf(left);
    if (size === 1 && shard.alone === 'worker' && this.count('alone', at) >= DESERTIONS.alone)
      return {
        innocent: [],
        guilty: { ...at, reason: `took down its worker ${DESERTIONS.alone} times, running alone` },
      };
    for (const slices of cut(left, size >> 1)) if (slices.length > 0) this.trials.push({ slices, alone: 'worker' });
    const news =
      'Workers keep dying on the same shard. It is tried again in parts, alone, in case the model is the cause.';
    return { innocent: [], news };
  }

  private newsOf({ cause, reason }: Halt): string {
    const news =
      cause === 'killed'
        ? 'A process was killed or frozen while it ran the model'
        : `A replication ${reason.replace('\n', ' ')}`;
    const advice = cause === 'memory' ? ' If several do not fit in memory at once, fewer threads will be faster.' : '';
    return `${news}. What it was running is tried again, alone.${advice}`;
  }

  private count(what: string, { key, replication }: Position): number {
    const name = `${what} ${key} ${replication}`;
    const count = (this.counts.get(name) ?? 0) + 1;
    this.counts.set(name, count);
    return count;
  }
}
