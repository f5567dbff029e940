/** Runs a few replications, to tell how many a study will need and how long they will take. Nothing is stored. */
import { columnsOf, IN_MEMORY } from '../../analysis/results/columns.ts';
import { judge, sizeFor } from '../../analysis/results/stopping.ts';
import { BLOCK_SIZE } from '../../analysis/results/study-description.ts';
import { spread } from '../../support/collections.ts';
import { messageOf } from '../../support/errors.ts';
import { within } from '../../support/timeouts.ts';
import { poolFor } from '../../workers/pool/local-executor.ts';
import type { SliceResult } from '../../workers/shard.ts';
import { estimatorSettingsOf } from '../planners/choose.ts';
import { replicationsOfSearch } from '../planners/optimize/sizes.ts';
import { pointKey } from '../points/identity.ts';
import type { LoadedStudy } from '../points/load.ts';
import { bundlesOf } from '../scenario/policies.ts';
import { manifestOf } from '../store/manifest.ts';
import { blockOf } from '../store/read-sample.ts';
import type { ResolvedPoint } from '../study/point-resolver.ts';
import { countSentences, countsOf } from './counts.ts';

/** The figures are for the model alone over the whole study. If `timedPoints` is 0, the times are unknown and given as 0. */
export interface Pilot {
  readonly replications: number;
  /** Whether disturbances or heavy tails give some point more than the usual count. */
  readonly rises: boolean;
  /** Why they do, and where the count is too low for them. */
  readonly remarks: readonly string[];
  readonly cpuSeconds: number;
  /** On one thread. It exceeds the CPU time on a busy machine, and for a model that waits. */
  readonly wallSeconds: number;
  readonly timedPoints: number;
  /** The time ran out before a point's preparation could be told from its replications, so the times are upper bounds. */
  readonly withPreparation: boolean;
  /** The first error of a replication, if there was one. */
  readonly failure?: string;
}

/** What one point's replications showed. The times are those of a single replication. */
interface Trial {
  readonly point: ResolvedPoint;
  readonly count: number;
  readonly tailWeight: number;
  readonly ms: number;
  readonly cpuMs: number;
}

const MOST_POINTS = 8;
/** Timing a point takes little; its spread takes longer to see. */
const POINT_MS = { timing: 60, spread: 600 };
export const PILOT_MS = 8000;
/** A thread's CPU clock moves in ticks of a few milliseconds, so a shorter slice goes by the wall clock. */
const SHORTEST_CPU_MS = 30;

/** The replications at a point before any rise, going by a pilot's if the study leaves that open. */
function countAt(loaded: LoadedStudy, pilot?: { point: ResolvedPoint; result: SliceResult }): number {
  const { study, scenario } = loaded;
  const { optimize, replications: precision } = study;
  if (optimize !== undefined) {
    const known = pilot ? [pilot.point] : loaded.points;
    return replicationsOfSearch(known, optimize, estimatorSettingsOf(manifestOf(loaded, 0)), study.countIsDefault);
  }
  if (typeof precision === 'number') return precision;
  if (pilot === undefined) return precision.min;
  const names = scenario.metrics.map(({ name }) => name);
  const sample = { abandoned: new Map(), blocks: () => [blockOf(pilot.result, [pilot.result], names)] };
  const settings = { ...estimatorSettingsOf(manifestOf(loaded, 0)), precision };
  return sizeFor(judge(columnsOf(sample, names.length, IN_MEMORY), pilot.point, settings).needed, precision);
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The rises for disturbances are known at every point. What the trials add to them stands for the other points too. */
function totalsOf(
  loaded: LoadedStudy,
  trials: readonly Trial[],
  distinctPoints: number,
): Pick<Pilot, 'replications' | 'rises' | 'remarks' | 'cpuSeconds' | 'wallSeconds'> {
  const { points } = loaded;
  const tailWeights = new Map(trials.map(({ point, tailWeight }) => [point, tailWeight]));
  const declared = countsOf(loaded);
  const withTails = trials.some(({ tailWeight }) => tailWeight > 0) ? countsOf(loaded, tailWeights) : declared;
  const tried = trials.map((trial) => {
    const at = points.indexOf(trial.point);
    const count = Math.max(trial.count, withTails.counts[at]);
    return { ...trial, count, added: count - declared.counts[at] };
  });
  const atAPoint = sum(declared.counts) / points.length + sum(tried.map(({ added }) => added)) / tried.length;
  const replications = distinctPoints * atAPoint;
  const seconds = (part: 'ms' | 'cpuMs'): number =>
    (replications * sum(tried.map((each) => each.count * each[part]))) / sum(tried.map(({ count }) => count)) / 1000;
  return {
    replications,
    rises: withTails.rises.length > 0,
    remarks: countSentences(loaded, withTails, tailWeights),
    cpuSeconds: seconds('cpuMs'),
    wallSeconds: seconds('ms'),
  };
}

export async function runPilot(loaded: LoadedStudy, distinctPoints: number): Promise<Pilot> {
  const { study, scenario, points, contents } = loaded;
  const circumstances = { code: scenario.identity, seed: study.seed, attempt: 0 };
  const adaptive = typeof study.replications !== 'number';
  const estimates: Trial[] = [];
  let withPreparation = false;
  let failure: string | undefined;
  const pool = poolFor(loaded, { threads: 1 });

  async function run({ params, inputs }: ResolvedPoint, count: number, budgetMs: number): Promise<SliceResult> {
    const point = { key: pointKey(circumstances, { params, inputs }), params, inputs };
    const shard = {
      id: 0,
      ...bundlesOf(loaded),
      seed: study.seed,
      budgetMs,
      timeoutSeconds: study.timeout,
      slices: [{ point, from: 0, count }],
    };
    const { slices, halt } = await pool.run({ shard, fetchText: (hash) => contents.get(hash) as string });
    const [result] = slices;
    if (result === undefined)
      throw new Error(halt?.cause === 'unfit' ? halt.reason : `it ${halt?.reason ?? 'could not start'}`);
    failure ??= result.errors[0]?.[1];
    return result;
  }

  function estimateOf(point: ResolvedPoint, result: SliceResult): Trial {
    const cpuMs = result.wallMs < SHORTEST_CPU_MS ? result.wallMs : result.cpuMs;
    return {
      point,
      count: countAt(loaded, { point, result }),
      tailWeight: blockOf(result, [result], []).tailWeight ?? 0,
      ms: result.wallMs / result.count,
      cpuMs: cpuMs / result.count,
    };
  }

  async function runAll(): Promise<void> {
    const count = adaptive ? BLOCK_SIZE : Math.min(BLOCK_SIZE, countAt(loaded));
    for (const [at, point] of spread(points, MOST_POINTS).entries()) {
      const first = await run(point, count, POINT_MS.timing);
      // A short first pass is mostly preparation and compiling, which a real run pays only once. A long one may be too.
      const isLong = !adaptive && first.wallMs >= 4 * POINT_MS.timing;
      if (isLong) estimates[at] = estimateOf(point, first);
      if (isLong && scenario.definition.prepare === undefined) continue;
      withPreparation = isLong;
      estimates[at] = estimateOf(point, await run(point, count, adaptive ? POINT_MS.spread : POINT_MS.timing));
      withPreparation = false;
    }
  }

  const running = runAll().catch((error) => {
    failure ??= messageOf(error);
  });
  // A slow model is judged by the points that were done when the time was up.
  await within(PILOT_MS, running).catch(() => {});
  const timedPoints = estimates.length;
  // With no point done, the time may all have gone on starting or preparing, which says nothing of a replication.
  const known =
    timedPoints > 0 ? estimates : [{ point: points[0], count: countAt(loaded), tailWeight: 0, ms: 0, cpuMs: 0 }];
  const pilot = { ...totalsOf(loaded, known, distinctPoints), timedPoints, withPreparation, failure };
  await pool.destroy();
  return pilot;
}
