import type { PointInputs } from '../../workers/shard.ts';
import type { Strategy } from '../dispatch/planner-driver.ts';
import { plannerOf } from '../planners/choose.ts';
import { type Choice, type Refusal, valuesAt } from '../planners/optimize/designs.ts';
import type { Demand, Plan, Planner, PlanPoint, Rise } from '../planners/planner.ts';
import { riseSentences } from '../planners/rises.ts';
import { variedNames } from '../planners/sections.ts';
import { requestId } from '../points/identity.ts';
import type { LoadedStudy } from '../points/load.ts';
import type { LogIndex } from '../store/log-index.ts';
import { circumstancesOf, type Manifest } from '../store/manifest.ts';
import type { PointRecord, RefusalRecord } from '../store/records.ts';
import { settingsAt } from '../study/grid.ts';
import type { ResolvedPoint } from '../study/point-resolver.ts';
import { pointInputsOf, pointRecord } from './point-records.ts';

type Point = PointInputs & PlanPoint;
type Unlogged = PointRecord | RefusalRecord;

const declarationOf = ({ key, unstable, fixed, disturbances }: PlanPoint): string =>
  JSON.stringify([key, unstable, fixed, disturbances]);

/** A study's planner, joined to its scenario: it knows each point's parameters, and which the log has yet to be told. */
export class Campaign {
  private readonly loaded: LoadedStudy;
  private readonly manifest: Manifest;
  private readonly index: LogIndex;
  private readonly planner: Planner<Point>;
  private readonly resolved: ResolvedPoint[] = [];
  private readonly points: Point[] = [];
  private readonly designs = new Map<string, Point | Refusal>();
  private unlogged: Unlogged[] = [];
  private explain?: (rises: readonly Rise<Point>[]) => void;

  constructor(loaded: LoadedStudy, manifest: Manifest, index: LogIndex) {
    this.loaded = loaded;
    this.manifest = manifest;
    this.index = index;
    const own = loaded.designs ? [] : loaded.points.map((point) => this.enrol(point));
    this.planner = plannerOf(manifest, index, own, (track, choice) => this.design(track, choice));
  }

  /** All that is wanted as the log stands. */
  demands(): Demand<Point>[] {
    return this.plans().flatMap(({ demands, probes = [] }) => [...demands, ...probes]);
  }

  /** Says why counts have risen, now and whenever results show another cause. */
  explainRises(say: (message: string) => void): void {
    const said = new Set<string | undefined>();
    this.explain = (rises): void => {
      const fresh = rises.filter(({ need }) => !said.has(need.disturbance?.name));
      for (const { need } of fresh) said.add(need.disturbance?.name);
      for (const sentence of riseSentences(fresh, ({ key }) => this.describe(key))) say(sentence);
    };
    this.explain(this.plans().flatMap(({ rises = [] }) => rises));
  }

  /** Each record is given once. */
  takeUnlogged(): Unlogged[] {
    const { unlogged } = this;
    this.unlogged = [];
    return unlogged;
  }

  strategy(log: { append(records: readonly Unlogged[]): Promise<void> }): Strategy {
    const { tracks, adaptive } = this.planner;
    return {
      tracks,
      adaptive,
      plan: async (track) => {
        const plan = this.planner.plan(track);
        this.explain?.(plan.rises ?? []);
        await log.append(this.takeUnlogged());
        return plan;
      },
    };
  }

  /** Names the point that has a key. */
  describe(key: string): string {
    const { study } = this.loaded;
    const { id, given } = this.resolved[this.points.findIndex((point) => point.key === key)];
    const settings = settingsAt(given, variedNames(study));
    return settings.length === 0 ? id : `${id} (${settings.join(', ')})`;
  }

  private plans(): Plan<Point>[] {
    return Array.from({ length: this.planner.tracks }, (_, track) => this.planner.plan(track));
  }

  private enrol(resolved: ResolvedPoint): Point {
    const record = pointRecord(resolved, circumstancesOf(this.manifest), this.loaded.study.files);
    const logged = this.index.points.get(record.request);
    // What a user's `check` declares may follow a file or a variable that no request covers.
    if (logged === undefined || declarationOf(logged) !== declarationOf(record)) this.unlogged.push(record);
    const point = pointInputsOf(record);
    this.resolved.push(resolved);
    this.points.push(point);
    return point;
  }

  private design(track: number, choice: Choice): Point | Refusal {
    const name = [track, ...choice].join();
    const design = this.designs.get(name) ?? this.newDesign(track, choice);
    this.designs.set(name, design);
    return design;
  }

  private newDesign(track: number, choice: Choice): Point | Refusal {
    const { study, points, designs } = this.loaded;
    const resolved = designs?.resolve(track, choice) as ResolvedPoint | Refusal;
    if (!('refused' in resolved)) return this.enrol(resolved);
    const given = { ...points[track].given, ...valuesAt(study.optimize?.over ?? [], choice) };
    const request = requestId(circumstancesOf(this.manifest), given, study.files);
    if (!this.index.refusals.has(request)) this.unlogged.push({ type: 'refusal', request, reason: resolved.refused });
    return resolved;
  }
}
