/** Reads a scenario that is an external command. */

import { parse } from 'node:path';
import * as z from 'zod';
import type { Metric, Metrics } from '../../scenarios/kernel/index.ts';
import { contentOf, hashOf } from '../../support/content.ts';
import { messageOf } from '../../support/errors.ts';
import { quoted } from '../../support/plain-data.ts';
import { COMMAND_MARK, type Setting, type Specification } from '../../workers/models/command/specification.ts';
import { Workplace } from '../../workers/models/command/workplace.ts';
import type { Entry } from '../entries/entry.ts';
import { confirmationOf } from '../planners/optimize/confirm.ts';
import { COMMAND } from '../study/layout.ts';
import type { Optimize, Study } from '../study/study.ts';
import { CommandFiles } from './command-files.ts';
import { isExclusion, type Outputs, StudyFolder } from './command-folder.ts';
import { findInstalled } from './command-installed.ts';
import { type GivenValues, readCommandParameters } from './command-parameters.ts';
import { asWritten, freeFields, readEnvironment, withinSeeds } from './command-settings.ts';
import { described, type LoadedScenario, metricSchema } from './loaded.ts';

const KEYS = Object.keys(COMMAND);

/** The study that a command is part of. */
export type StudyContext = Outputs & GivenValues;

export interface LoadedCommand extends LoadedScenario {
  /** The default of each file parameter that has one. */
  readonly fileDefaults: ReadonlyMap<string, Entry>;
  readonly remarks: readonly string[];
  /** The study's replications, held to the number of seeds that the command takes. */
  withinSeeds(replications: Study['replications'], search?: Omit<Optimize, 'starts'>): Study['replications'];
}

const flag = (entry: Entry): boolean =>
  typeof entry.value === 'boolean' ? entry.value : entry.expected('true or false');

function wordsOf(entry: Entry): Entry[] {
  if (typeof entry.value === 'string' && /\s/.test(entry.value))
    entry.fail(`no shell splits a command, so write it as a list: [${entry.value.trim().split(/\s+/).join(', ')}].`);
  const words = entry.items();
  if (words.length === 0 || words[0].value === '') entry.expected('a list, such as [python3, model.py]');
  for (const word of words) if (typeof word.value === 'object') word.expected('text. Put it in quotes');
  return words;
}

function metricOf(entry: Entry): Metric {
  const fields = entry.fields(Object.keys(metricSchema.shape), 'key of a metric', '{ better: lower, unit: s }');
  const members = [...fields].map(([key, field]) => {
    const schema = metricSchema.shape[key as keyof Metric].unwrap();
    if (schema instanceof z.ZodEnum) return [key, field.choice(schema.options as string[], key)];
    return [key, schema instanceof z.ZodBoolean ? flag(field) : String(field.value)];
  });
  return Object.fromEntries(members);
}

function metricsOf(entry: Entry): Metrics {
  const metrics = entry.isMap
    ? [...freeFields(entry, '')].map(([name, field]) => [name, metricOf(field)])
    : entry.items().map((item) => [typeof item.value === 'string' ? item.value : item.expected('a name'), {}]);
  return metrics.length > 0 ? Object.fromEntries(metrics) : entry.expected('a map such as { wait: { better: lower } }');
}

function versionText(entry: Entry): string {
  if (typeof entry.value === 'string' || Number.isInteger(entry.value)) return String(entry.value);
  // YAML would read 1.1 and 1.10 as one number.
  return entry.expected(
    `text in quotes, such as "${typeof entry.value === 'number' ? quoted(entry.value) : 1}", or a command as a list`,
  );
}

async function printedVersion(entry: Entry, words: readonly string[], setting: Setting): Promise<string> {
  let workplace: Workplace | undefined;
  try {
    workplace = await Workplace.holding(setting);
    return await workplace.version(words);
  } catch (error) {
    return entry.fail(messageOf(error));
  } finally {
    workplace?.remove();
  }
}

export async function loadCommand(entry: Entry, path: string, study: StudyContext = {}): Promise<LoadedCommand> {
  const fields = entry.fields(KEYS, 'key of a command', '');
  const required = (key: string, example: string): Entry =>
    fields.get(key) ?? entry.fail(`an external command needs ${key}, such as "${key}: ${example}".`);
  const typed = wordsOf(required('command', '[python3, model.py]'));
  const metrics = metricsOf(required('metrics', '{ wait: { better: lower } }'));
  const { schema, reals, fileDefaults, defaults, remarks } = readCommandParameters(fields.get('params'), path, study);
  const env = readEnvironment(fields.get('env'));
  const maxSeedEntry = fields.get('maxSeed');
  const maxSeed = maxSeedEntry?.within(COMMAND.maxSeed);
  const deterministicEntry = fields.get('deterministic');
  const deterministic = deterministicEntry && flag(deterministicEntry);
  const versionEntry = fields.get('version');

  const listed = fields.get('files')?.items() ?? [];
  const folder = await StudyFolder.open(path, listed.filter(isExclusion), study);
  const gathered = new CommandFiles(folder);
  const words = await gathered.adopt(typed);
  const versionWords = Array.isArray(versionEntry?.value) ? await gathered.adopt(wordsOf(versionEntry)) : undefined;
  for (const item of listed.filter((item) => !isExclusion(item))) await gathered.add(item);
  const files = gathered.read();
  const setting = { files, unlisted: folder.unlistedBeside(files, entry), env };
  const version =
    versionEntry &&
    (versionWords ? await printedVersion(versionEntry, versionWords, setting) : versionText(versionEntry));
  const versionCheck = versionWords && { words: versionWords, expected: version as string };
  const installed = await findInstalled({ words, files, env, versionCheck }, folder, typed[0]);

  const specification: Specification = {
    words,
    metrics,
    ...setting,
    installed: installed.files,
    reals,
    maxSeed,
    versionCheck,
    repeatable: deterministic !== false,
  };
  // Of a metric, only what decides whether an answer is valid touches the results.
  const demands = Object.entries(metrics).map(([name, { kind, optional }]) => [
    name,
    kind === 'proportion',
    optional === true,
  ]);
  const exclusions = listed.filter(isExclusion).map(({ value }) => value);
  const program = [typed.map(asWritten), files, exclusions, installed.identity, version, env];
  const script = words.findLast((word) => files.some(({ path }) => word.endsWith(path))) ?? words[0];
  const name = String(fields.get('name')?.value ?? parse(script).name);
  const description = described({ name, params: schema, metrics, deterministic });
  return {
    ...description,
    bundle: contentOf(COMMAND_MARK + JSON.stringify(specification)),
    identity: hashOf(JSON.stringify([program, defaults, reals, maxSeed, demands])),
    remarks,
    builtIn: false,
    reusable: version !== undefined && deterministic !== false,
    fileDefaults,
    withinSeeds: (replications, search) =>
      maxSeedEntry
        ? withinSeeds(maxSeedEntry, replications, search ? confirmationOf(search, description.metrics).count : 0)
        : replications,
  };
}
