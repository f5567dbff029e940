import { resolve } from 'node:path';
import * as z from 'zod';
import type { MetricInfo } from '../../analysis/outline.ts';
import type { Scenario } from '../../scenarios/kernel/index.ts';
import { builtInBundle, importBundle } from '../../workers/bundle.ts';
import type { Content } from '../../workers/content.ts';
import { InputError, messageOf } from '../../workers/errors.ts';
import { BUILT_IN_SCENARIOS } from '../../workers/installation.ts';
import { isScenarioFile, shownPath } from '../paths.ts';
import type { Entry } from '../study/entry.ts';
import { quoted } from '../study/plain-data.ts';
import { spelled, suggestion } from '../study/spelling.ts';
import { sizeOfFile, whyUnreadable } from '../study/text-file.ts';
import { metricSchema } from './metrics.ts';
import { labelFromName, type Parameter, parametersOf } from './parameters.ts';

export interface LoadedScenario {
  readonly definition: Scenario;
  readonly bundle: Content;
  readonly builtIn: boolean;
  readonly parameters: readonly Parameter[];
  readonly metrics: readonly MetricInfo[];
}

const code = z.custom((value) => typeof value === 'function', 'must be a function');
const hook = code
  .refine(
    (value) => (value as object).constructor.name !== 'AsyncFunction',
    'must not be async; only run and read may be',
  )
  .optional();

/** Bundling checks no types, so a misspelt `steadyState` would otherwise be ignored and a wrong number printed. */
const definitionSchema = z
  .strictObject({
    name: z.string().min(1),
    description: z.string().optional(),
    params: z.custom(
      (value) => (value as z.ZodObject | undefined)?.def?.type === 'object',
      'must be a z.object({ ... })',
    ),
    metrics: z
      .record(z.string(), metricSchema)
      .refine((metrics) => Object.keys(metrics).length > 0, 'must name a metric'),
    instability: z
      .strictObject({
        when: hook,
        drift: z.strictObject({ metric: z.string(), threshold: z.number() }).optional(),
      })
      .optional(),
    deterministic: z.boolean().optional(),
    starter: z.looseObject({}).optional(),
    check: hook,
    prepare: hook,
    explain: hook,
    run: code,
    seededStreams: code,
  })
  .refine(({ instability, metrics }) => !instability?.drift || Object.hasOwn(metrics, instability.drift.metric), {
    path: ['instability', 'drift', 'metric'],
    error: 'must be one of the metrics',
  });

async function open(bundle: Content, builtIn: boolean, place: string): Promise<LoadedScenario> {
  const fail = (message: string): never => {
    throw new InputError(`${place}: ${message}`);
  };
  const exported = await importBundle(bundle.text).catch((error) => fail(`loading it failed: ${messageOf(error)}`));
  const definition = exported?.seededStreams
    ? exported
    : fail('it exports no scenario. Write "export default defineScenario({ ... })".');
  const [issue] = definitionSchema.safeParse(definition).error?.issues ?? [];
  if (issue !== undefined)
    fail(`defineScenario${issue.path.length > 0 ? `'s ${issue.path.join('.')}` : ''}: ${issue.message}.`);
  const metrics = Object.entries(definition.metrics).map(([name, metric]) => ({
    name,
    ...metric,
    label: metric.label ?? labelFromName(name),
  }));
  return { definition, bundle, builtIn, parameters: parametersOf(definition.params), metrics };
}

/** `entry` holds a built-in's name, or the path of a user's file from `folder`. */
export async function loadScenario(entry: Entry, folder: string): Promise<LoadedScenario> {
  const name =
    typeof entry.value === 'string'
      ? entry.value
      : entry.expected("a built-in scenario's name or a path such as ./model.ts");
  if (!isScenarioFile(name)) {
    const builtIn =
      spelled(name, BUILT_IN_SCENARIOS) ??
      entry.fail(
        `unknown scenario ${quoted(name)}. ${suggestion(name, BUILT_IN_SCENARIOS)} For your own, give the path of a .ts or .js file.`,
      );
    return open(builtInBundle(builtIn), true, builtIn);
  }
  const path = resolve(folder, name);
  await sizeOfFile(path).catch((error) =>
    entry.fail(
      `cannot read the scenario ${shownPath(path)}: ${whyUnreadable(error)} Paths in a study start from the study's folder.`,
    ),
  );
  const { bundleOwnScenario } = await import('./bundler.ts');
  return open(await bundleOwnScenario(path), false, shownPath(path));
}
