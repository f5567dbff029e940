/** Reads the files that a study names, and gives each a label that stands for it in place of its path. */
import { sep } from 'node:path';
import type * as z from 'zod';
import { countBy } from '../../support/collections.ts';
import { type Content, contentOf, hashOf } from '../../support/content.ts';
import { canonicalJson, isRecord, notPlain } from '../../support/plain-data.ts';
import type { Entry } from '../entries/entry.ts';
import { callReader, openNamedFile } from '../input/input-file.ts';
import type { PathReader } from '../scenario/parameters.ts';
import type { Values } from './grid.ts';
import { NamedFile, type ValueReader } from './value-reader.ts';

type Warn = (message: string) => void;

interface Reading {
  /** What `read` made of the file, as JSON. */
  readonly data: Content;
  readonly defaults: Values;
}

interface Input {
  readonly file: NamedFile;
  /** One for each set of values of the parameters that the reader depends on (its `by`). */
  readonly readings: readonly Reading[];
  /** There is none for a point that gives one of those parameters a value that the scenario refuses. */
  readingAt(given: Values): Reading | undefined;
  /** Covers the data and the defaults. */
  readonly hash: string;
}

/** By parameter, then by label. */
export type Inputs = ReadonlyMap<string, ReadonlyMap<string, Input>>;

/** Labels each file with its name, and as many folders in front as it takes to tell it from the others. */
function labelFiles(files: readonly NamedFile[]): void {
  for (let depth = 1, unsettled = files; unsettled.length > 0; depth++) {
    const tailOf = ({ path }: NamedFile): string => path.split(sep).slice(-depth).join('/');
    const uses = countBy(files, tailOf);
    for (const file of unsettled) file.label = tailOf(file);
    unsettled = unsettled.filter(({ label }) => uses.get(label) !== 1);
  }
}

async function readOnce(reader: PathReader, params: Values, path: string, origin: Entry, warn: Warn): Promise<Reading> {
  const defaults: Values = {};
  const file = await openNamedFile(path, origin, warn, defaults);
  const data = await callReader(() => reader.read(file, params, path), file.refuse);
  const invalid = data === undefined ? 'nothing' : notPlain([data, defaults]);
  if (invalid !== undefined)
    file.refuse(`the scenario's read gave ${invalid}, but it must give plain data that JSON can hold.`);
  return { data: contentOf(JSON.stringify(data)), defaults };
}

/** The values of the parameters `by` at a point, with defaults filled in, unless the scenario refuses one. */
function parseValues(by: readonly string[], given: Values, schema: z.ZodObject): Values | undefined {
  const values: Values = {};
  for (const name of by) {
    const data = given[name] instanceof NamedFile ? given[name].path : given[name];
    const parsed = (schema.shape[name] as z.ZodType | undefined)?.safeParse(data) ?? { success: true, data };
    if (!parsed.success) return undefined;
    values[name] = parsed.data;
  }
  return values;
}

/** `settingsOf` yields every combination of values that the parameters named may have, among other values. */
export async function readInputs(
  settingsOf: (names: readonly string[]) => Iterable<Values>,
  values: ValueReader,
  schema: z.ZodObject,
  warn: Warn,
): Promise<Inputs> {
  const inputs = new Map<string, Map<string, Input>>();
  for (const { name, reader } of values.parameters.values()) {
    if (reader === undefined) continue;
    const { by = [] } = reader;
    const keyOf = (given: Values): string => canonicalJson(by.map((parameter) => given[parameter]));
    const uses = new Map<NamedFile, Map<string, Values>>();
    for (const given of settingsOf([name, ...by])) {
      const file = given[name];
      if (file instanceof NamedFile) uses.set(file, (uses.get(file) ?? new Map()).set(keyOf(given), given));
    }
    labelFiles([...uses.keys()]);
    const byLabel = new Map<string, Input>();
    for (const [file, settings] of uses) {
      const said = new Set<string>();
      const byKey = new Map<string, Reading>();
      // The last setting is read first, to fail early: a reader is most likely to refuse one end of a sweep, and each
      // reading may take seconds.
      const inOrder = [...settings];
      for (const [key, given] of [...inOrder.slice(-1), ...inOrder.slice(0, -1)]) {
        const params = parseValues(by, given, schema);
        const origin = values.originOf(name, file) as Entry;
        if (params !== undefined)
          byKey.set(key, await readOnce(reader, params, file.path, origin, (message) => said.add(message)));
      }
      for (const message of said) warn(`${file.label}: ${message}`);
      const readings = inOrder.flatMap(([key]) => byKey.get(key) ?? []);
      const hash = hashOf(readings.map(({ data, defaults }) => data.hash + canonicalJson(defaults)).join());
      byLabel.set(file.label, { file, readings, readingAt: (given) => byKey.get(keyOf(given)), hash });
    }
    inputs.set(name, byLabel);
  }
  return inputs;
}

/** A copy of `data` with each file's label in place of the file. */
export function withLabels(data: unknown): unknown {
  if (data instanceof NamedFile) return data.label;
  if (Array.isArray(data)) return data.map(withLabels);
  if (!isRecord(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, part]) => [key, withLabels(part)]));
}
