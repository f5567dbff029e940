/** From a study file to a checked study. Whatever is wrong with it is found here, before any work. */
import { dirname, join, resolve } from 'node:path';
import { distinctKeys } from '../../support/collections.ts';
import { studyName } from '../../support/paths.ts';
import { Entry } from '../entries/entry.ts';
import { suggestion } from '../entries/spelling.ts';
import { readYamlFile } from '../entries/yaml-file.ts';
import { loadScenario } from '../scenario/load.ts';
import type { LoadedScenario } from '../scenario/loaded.ts';
import { type LoadedPolicy, loadPolicies, withPolicies } from '../scenario/policies.ts';
import { readCompare } from './compare-reader.ts';
import { axisNames, defaultsOf, everyPoint, positionsOf } from './grid.ts';
import { type GridSource, readGrid } from './grid-reader.ts';
import { readInputs } from './input-files.ts';
import { labelledAxes, withoutPaths } from './labels.ts';
import { STUDY } from './layout.ts';
import { optimizeFields, readOptimize } from './optimize-reader.ts';
import { PointResolver, type ResolvedPoint } from './point-resolver.ts';
import { readReplications } from './replications-reader.ts';
import { readRobustness } from './robustness-reader.ts';
import type { Study, Values } from './study.ts';
import { ValueReader } from './value-reader.ts';

/** What the command line may put in place of the file's own values. Numbers may come as text. */
export interface StudyOverrides {
  /** Fixes parameters, in place of any axes of the same names. Paths start from the current folder. */
  readonly set?: Readonly<Record<string, unknown>>;
  readonly seed?: number | string;
  readonly replications?: number | string;
  /** The run directory; `runs/<study name>` by default. */
  readonly out?: string;
}

/** A study's file, or what such a file would hold. The paths of the latter start from the current folder. */
export type StudySource = string | Readonly<Record<string, unknown>>;

/** A study whose file has been checked. The scenario has not yet been asked about its points. */
export interface CheckedStudy {
  readonly study: Study;
  readonly scenario: LoadedScenario;
  /** Those of a user's that some point has. */
  readonly policies: readonly LoadedPolicy[];
  /** Whether anything but a built-in scenario runs. */
  readonly ownCode: boolean;
  /** The text of each bundle and input, by hash. */
  readonly contents: ReadonlyMap<string, string>;
  /** About the study file itself; they name its lines, so a run does not keep them. */
  readonly remarks: readonly string[];
  /** From the readers of input files. */
  readonly inputWarnings: readonly string[];
  /** Where in the study's grid its points lie, in study order. */
  readonly positions: readonly number[];
  /**
   * Fills in a point's defaults and lets the scenario check it. `given` holds values of `study`, so files have their
   * labels. Throws an InputError if the point is refused, or comes out the same as one that was resolved before.
   */
  resolve(given: Values): ResolvedPoint;
  /** Refuses the study, at the line that names its scenario. */
  fail(message: string): never;
}

const SECTIONS = Object.keys(STUDY);

/** A section of the study, or the option that takes its place. */
const settingOf = (
  name: 'seed' | 'replications',
  sections: ReadonlyMap<string, Entry>,
  overrides: StudyOverrides,
): Entry | undefined =>
  overrides[name] === undefined ? sections.get(name) : new Entry(overrides[name], [name], () => `--${name}`);

function settingsOf(
  sections: ReadonlyMap<string, Entry>,
  overrides: StudyOverrides,
): Pick<Study, 'seed' | 'confidence' | 'intervalMethod' | 'timeout'> {
  const { seed, confidence, intervalMethod, timeout } = STUDY;
  return {
    seed: settingOf('seed', sections, overrides)?.within(seed) ?? seed.default,
    confidence:
      sections.get('confidence')?.within(confidence, 'a share from 0.5 to 0.999999, such as 0.95') ??
      confidence.default,
    intervalMethod:
      sections.get('intervalMethod')?.choice(intervalMethod.enum, 'intervalMethod') ?? intervalMethod.default,
    timeout: sections.get('timeout')?.within(timeout, 'a number of seconds above 0, such as 600'),
  };
}

/** The maps of a study that give parameters their values. */
const mapsOfValues = (sections: ReadonlyMap<string, Entry>): (Entry | undefined)[] => [
  sections.get('params'),
  sections.get('sweep'),
  ...(sections.get('points')?.items() ?? []),
  optimizeFields(sections.get('optimize'))?.get('over'),
];

export async function readStudy(file: StudySource, overrides: StudyOverrides = {}): Promise<CheckedStudy> {
  const path = resolve(typeof file === 'string' ? file : 'study');
  const folder = dirname(path);
  const root =
    typeof file === 'string' ? await readYamlFile(path) : new Entry(file, [], (keys) => ['study', ...keys].join('.'));
  const sections = root.fields(
    SECTIONS,
    'key',
    '"scenario: locality"',
    (key) => `${suggestion(key, SECTIONS)} A scenario's parameters go under params or sweep.`,
  );
  const scenarioEntry =
    sections.get('scenario') ?? root.fail('the study names no scenario. Add a line such as "scenario: locality".');
  const set = new Entry(overrides.set ?? {}, [], ([name]) => `--set ${name}`);
  const command = scenarioEntry.isMap
    ? await (await import('../scenario/command.ts')).loadCommand(scenarioEntry, folder, {
        file: path,
        out: resolve(overrides.out ?? join('runs', studyName(path))),
        sections,
        set,
      })
    : undefined;
  const bare = command ?? (await loadScenario(scenarioEntry, folder));
  const named = await loadPolicies(bare, mapsOfValues(sections), set, folder);
  const scenario = withPolicies(bare, named);
  const settings = settingsOf(sections, overrides);
  const replications = settingOf('replications', sections, overrides);

  const remarks = [...(command?.remarks ?? [])];
  const reader = new ValueReader(scenario.parameters, named);
  const source: GridSource = {
    sections,
    folder,
    reader,
    overrides: reader.fields(set, 'load=0.9'),
    warn: (message) => remarks.push(message),
  };
  const grid = readGrid(source);
  // Only a study's values are read as files, so a file's default becomes one.
  const searched = optimizeFields(sections.get('optimize'))?.get('over');
  for (const [name, entry] of command?.fileDefaults ?? []) {
    const isSet =
      Object.hasOwn(grid.params, name) ||
      grid.sweep.some((axis) => axis.name === name) ||
      grid.points.every((row) => Object.hasOwn(row, name)) ||
      (searched !== undefined && reader.fields(searched, '').has(name));
    if (!isSet) grid.params[name] = reader.take(name, entry, folder);
  }
  const positions = positionsOf(grid, defaultsOf(scenario.parameters));
  if (positions.length === 0) sections.get('exclude')?.fail('exclude leaves no point to run. Exclude less.');
  const search = readOptimize(source, grid, positions.length, scenario.metrics, replications);
  const over = search?.over ?? [];
  const compare = search && !sections.has('compare') ? null : readCompare(source, grid, positions);
  /** Every point, with every choice that `optimize` has for the parameters named. */
  function* settingsWith(names: readonly string[]): Generator<Values> {
    const choices = over
      .filter(({ name }) => names.includes(name))
      .reduce<Values[]>(
        (rows, { name, values }) => rows.flatMap((row) => values.map((value) => ({ ...row, [name]: value }))),
        [{}],
      );
    for (const given of everyPoint(grid, positions)) for (const choice of choices) yield { ...given, ...choice };
  }

  const inputWarnings: string[] = [];
  const inputs = await readInputs(settingsWith, reader, scenario.definition.params, (text) => inputWarnings.push(text));
  const files = [...inputs.values()].flatMap((byPath) => [...byPath.values()]);
  const data = files.flatMap(({ readings }) => readings.map((reading) => reading.data));
  const policies = named.filter(({ parameter, definition }) =>
    distinctKeys(settingsWith([parameter]), (given) => given[parameter]).has(definition.name),
  );
  const bundles = [scenario, ...policies].map(({ bundle }) => bundle);
  const contents = new Map([...bundles, ...data].map(({ hash, text }) => [hash, text]));
  const resolver = new PointResolver({
    scenario,
    policies: named,
    reader,
    inputs,
    contents,
    axes: [...axisNames(grid), ...over.map(({ name }) => name)],
    fallback: scenarioEntry,
  });
  const count = search ? search.longestRace : readReplications(replications, scenario.metrics);
  const study: Study = {
    name: studyName(path),
    ...settings,
    replications: command?.withinSeeds(count, search) ?? count,
    countIsDefault: replications === undefined || undefined,
    robustness: readRobustness(source, grid, positions),
    ...withoutPaths(grid, compare, inputs, policies),
  };
  if (search) study.optimize = { ...search, over: labelledAxes(inputs, over), starts: [] };
  return {
    study,
    scenario,
    policies,
    ownCode: !scenario.builtIn || policies.length > 0,
    contents,
    remarks,
    inputWarnings,
    positions,
    resolve: (given) => resolver.resolve(given),
    fail: (message) => scenarioEntry.fail(message),
  };
}
