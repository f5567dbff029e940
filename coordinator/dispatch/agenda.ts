import type { PointInputs, Slice } from '../../workers/shard.ts';
import { type Demand, type Plan, type Planner, runName } from '../planners/planner.ts';
import type { Ledger } from './ledger.ts';
import { totalOf } from './ledger.ts';

/** A planner whose answers may have to wait, since the points that it names must be in the log first. */
export interface Strategy extends Pick<Planner<PointInputs>, 'tracks' | 'adaptive'> {
  plan(track: number): Promise<Plan<PointInputs>>;
}

interface Waiting {
  /** Those that may still have open replications. */
  readonly demands: Demand<PointInputs>[];
  readonly forecast?: Demand<PointInputs>;
}

const nameOf = ({ point, from }: Demand<PointInputs>): string => runName(point.key, from);

/** Asks the planner about each track as soon as that track's results are in, while the others run on. */
export class Agenda {
  private readonly strategy: Strategy;
  private readonly ledger: Ledger;
  private readonly retriesMishaps: boolean;
  private readonly waiting = new Map<number, Waiting>();
  /** Left empty for a single track, which may have a million keys. */
  private readonly tracksByKey = new Map<string, Set<number>>();
  /** How far each run of replications has been handed out. Points with the same key share their results. */
  private readonly issued = new Map<string, number>();
  /** The replications that were open when they were handed out. */
  private issuedCount = 0;

  constructor(strategy: Strategy, ledger: Ledger, retriesMishaps: boolean) {
    this.strategy = strategy;
    this.ledger = ledger;
    this.retriesMishaps = retriesMishaps;
  }

  /** Whether all that still runs was only run ahead, and is wanted by no track. */
  get satisfied(): boolean {
    return this.strategy.adaptive && this.waiting.size === 0;
  }

  /** The replications that this command will probably have run in the end. */
  get expected(): number {
    let count = this.issuedCount;
    for (const { forecast } of this.waiting.values()) {
      if (forecast !== undefined) count += Math.max(0, forecast.count - (this.issued.get(nameOf(forecast)) ?? 0));
    }
    return count;
  }

  /** Returns all that is wanted to begin with, and the parts of it that are to run. */
  async start(): Promise<{ wanted: Slice[]; open: Slice[] }> {
    const [wanted, open]: (readonly Slice[])[][] = [[], []];
    for (let track = 0; track < this.strategy.tracks; track++) {
      const plan = await this.strategy.plan(track);
      wanted.push(plan.demands);
      open.push(this.adopt(track, plan));
    }
    if (!this.strategy.adaptive) this.issued.clear();
    return { wanted: wanted.flat(), open: open.flat() };
  }

  /** Takes the keys at which replications have just ended, and returns what is wanted because of that. */
  async advance(keys: Iterable<string>): Promise<Slice[]> {
    const tracks =
      this.strategy.tracks === 1 ? [0] : new Set([...keys].flatMap((key) => [...(this.tracksByKey.get(key) ?? [])]));
    const slices: Slice[][] = [];
    for (const track of tracks) {
      const waiting = this.waiting.get(track);
      if (waiting !== undefined && this.isOver(waiting))
        slices.push(this.adopt(track, await this.strategy.plan(track)));
    }
    return slices.flat();
  }

  /** A little of what will probably be wanted, for a thread that would be idle. `bite` says how much of a point. */
  runAhead(bite: (key: string) => number): Slice[] {
    for (const { forecast } of this.waiting.values()) {
      const issued = forecast && this.issued.get(nameOf(forecast));
      if (forecast === undefined || issued === undefined || issued >= forecast.count) continue;
      return this.issue({ ...forecast, count: Math.min(forecast.count, issued + bite(forecast.point.key)) });
    }
    return [];
  }

  private isOver({ demands }: Waiting): boolean {
    while (demands.length > 0 && this.ledger.open(demands.slice(-1)).length === 0) demands.pop();
    return demands.length === 0;
  }

  private adopt(track: number, { demands: own, probes = [], forecast }: Plan<PointInputs>): Slice[] {
    const demands = [...own, ...probes];
    const slices = demands.flatMap((demand) => this.issue(demand));
    if (!this.strategy.adaptive) return slices;
    const waiting = { demands, forecast };
    this.waiting.delete(track);
    if (this.isOver(waiting)) return slices;
    this.waiting.set(track, waiting);
    if (this.strategy.tracks === 1) return slices;
    for (const { point } of waiting.demands)
      this.tracksByKey.set(point.key, (this.tracksByKey.get(point.key) ?? new Set<number>()).add(track));
    return slices;
  }

  private issue(demand: Demand<PointInputs>): Slice[] {
    const { point, from, count } = demand;
    const before = this.issued.get(nameOf(demand)) ?? 0;
    if (count <= before) return [];
    this.issued.set(nameOf(demand), count);
    const slice = { point, from: from + before, count: count - before };
    if (!this.retriesMishaps) this.ledger.keepMishaps(slice);
    const open = this.ledger.open([slice]);
    this.issuedCount += totalOf(open);
    return open;
  }
}
