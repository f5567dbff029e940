import type { Metrics, Scenario, Tracer } from '../scenarios/kernel/index.ts';
import { importBundle, isOwnBundle } from './bundle.ts';
import { COMMAND_MARK } from './command/specification.ts';
import type { Cursor } from './cursor.ts';
import { failureLine, Halting } from './failure.ts';
import { type OwnPolicy, PointContexts } from './point-context.ts';
import type { Reads } from './reads/reads.ts';
import { Recent } from './recent.ts';
import { type PointInputs, SECOND_START, type Shard } from './shard.ts';

/** What a shard is run with. */
export interface Surroundings {
  readonly cursor: Cursor;
  textOf(hash: string): string;
  readonly trace?: Tracer;
  /** What a user's model has read. Absent in `replay`. */
  readonly reads?: Reads;
  /** Hears every line of an external command's log. */
  readonly onOutput?: (line: string) => void;
}

/** Runs one replication. What it returns, or promises, has yet to be checked. */
export type Replicate = (replication: number) => unknown;

/** A scenario or an external command, as a thread runs it. */
export interface Model {
  readonly metrics: Metrics;
  /** The clock for a model whose work is not this thread's. */
  readonly cpuMs?: () => number;
  /** The tail weight of the replication that has just ended. */
  readonly takeTailWeight?: () => number;
  prepare(point: PointInputs, shard: Shard, surroundings: Surroundings): Replicate | Promise<Replicate>;
}

const PREPARED_POINTS_KEPT = 4;

export function scenarioModel(scenario: Scenario, policies?: ReadonlyMap<string, OwnPolicy>): Model {
  const contexts = new PointContexts(scenario, policies);
  const preparedPoints = new Recent<{ params: Record<string, unknown>; prepared: unknown }>(PREPARED_POINTS_KEPT);
  return {
    metrics: scenario.metrics,
    takeTailWeight: scenario.takeTailWeight,
    prepare(point, { seed }, { textOf, trace }) {
      // Not by the point's key: a job may claim any key, and must not leave its parameters to another study.
      const { params, prepared } = preparedPoints.obtain(JSON.stringify([point.params, point.inputs]), () => {
        const context = contexts.of(point, textOf);
        return { params: context.params, prepared: scenario.prepare?.(context) };
      });
      const streams = scenario.seededStreams(seed);
      // What `prepare` draws is the same in every replication, so its tails are no part of the first one's.
      scenario.takeTailWeight?.();
      return (number) => {
        const secondStart = number >= SECOND_START;
        const replication = secondStart ? number - SECOND_START : number;
        return scenario.run({ params, prepared, replication, stream: streams(replication), secondStart, trace });
      };
    },
  };
}

/** Whether a shard runs a scenario or policy of a user's in this thread. */
export function runsOwnCode({ code, policies }: Shard, textOf: Surroundings['textOf']): boolean {
  const text = textOf(code);
  return !text.startsWith(COMMAND_MARK) && (isOwnBundle(text) || Object.keys(policies).length > 0);
}

export async function loadModel(
  { code, policies }: Shard,
  textOf: Surroundings['textOf'],
  reads?: Reads,
): Promise<Model> {
  const text = textOf(code);
  if (text.startsWith(COMMAND_MARK)) return new (await import('./command/command-model.ts')).CommandModel(text);
  // Models share no module of a user's, so each does its own reading as it loads.
  const load = async <Exported>(bundle: string): Promise<Exported> =>
    (await importBundle<Exported>(bundle, isOwnBundle(bundle))) as Exported;
  try {
    const own = new Map<string, OwnPolicy>();
    for (const [hash, bundle] of Object.entries(policies)) own.set(hash, await load<OwnPolicy>(textOf(bundle)));
    return scenarioModel(await load<Scenario>(text), own);
  } catch (error) {
    throw new Halting(
      'unfit',
      `The scenario does not load in a thread: ${failureLine(reads?.conceal(error) ?? error)}`,
    );
  }
}
