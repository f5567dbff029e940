/** Reads the files that a study names, and gives each a label that stands for it in place of its path. */
import { sep } from 'node:path';
import type * as z from 'zod';
import { groupBy } from '../../support/collections.ts';
import { type Content, contentOf, hashOf } from '../../support/content.ts';
import { canonicalJson, notPlain } from '../../support/plain-data.ts';
import type { Entry } from '../entries/entry.ts';
import { callReader, openNamedFile } from '../input/input-file.ts';
import type { PathReader } from '../scenario/parameters.ts';
import type { Values } from './grid.ts';
import type { ValueReader } from './value-reader.ts';

type Warn = (message: string) => void;

interface Reading {
  /** What `read` made of the file, as JSON. */
  readonly data: Content;
  readonly defaults: Values;
}

interface Input {
  readonly label: string;
  /** One for each set of values of the parameters that the reader depends on (its `by`). */
  readonly readings: readonly Reading[];
  /** There is none for a point that gives one of those parameters a value that the scenario refuses. */
  readingAt(given: Values): Reading | undefined;
  /** Covers the data and the defaults. */
  readonly hash: string;
}

/** By parameter, then by absolute path. */
export type Inputs = ReadonlyMap<string, ReadonlyMap<string, Input>>;

/** Each file's name, with as many folders in front as it takes to tell it from the others. */
function labelsOf(paths: readonly string[]): string[] {
  const labels = new Array<string>(paths.length);
  for (let depth = 1, left = paths.length; left > 0; depth++) {
    const tails = paths.map((path) => path.split(sep).slice(-depth).join('/'));
    const uses = groupBy(tails, String);
    for (const [index, tail] of tails.entries()) {
      if (labels[index] !== undefined || uses.get(tail)?.length !== 1) continue;
      labels[index] = tail;
      left--;
    }
  }
  return labels;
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
  const results = by.map(
    (name) =>
      (schema.shape[name] as z.ZodType | undefined)?.safeParse(given[name]) ?? { success: true, data: given[name] },
  );
  if (results.some(({ success }) => !success)) return undefined;
  return Object.fromEntries(by.map((name, index) => [name, results[index].data]));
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
    const uses = new Map<string, Map<string, Values>>();
    for (const given of settingsOf([name, ...by])) {
      const path = given[name];
      if (typeof path === 'string') uses.set(path, (uses.get(path) ?? new Map()).set(keyOf(given), given));
    }
    const labels = labelsOf([...uses.keys()]);
    const byPath = new Map<string, Input>();
    for (const [path, settings] of uses) {
      const label = labels[byPath.size];
      const said = new Set<string>();
      const byKey = new Map<string, Reading>();
      // The last setting is read first, to fail early: a reader is most likely to refuse one end of a sweep, and each
      // reading may take seconds.
      const inOrder = [...settings];
      for (const [key, given] of [...inOrder.slice(-1), ...inOrder.slice(0, -1)]) {
        const params = parseValues(by, given, schema);
        const origin = values.originOf(name, path) as Entry;
        if (params !== undefined)
          byKey.set(key, await readOnce(reader, params, path, origin, (message) => said.add(message)));
      }
      for (const message of said) warn(`${label}: ${message}`);
      const readings = inOrder.flatMap(([key]) => byKey.get(key) ?? []);
      const hash = hashOf(readings.map(({ data, defaults }) => data.hash + canonicalJson(defaults)).join());
      byPath.set(path, { label, readings, readingAt: (given) => byKey.get(keyOf(given)), hash });
    }
    inputs.set(name, byPath);
  }
  return inputs;
}

/** A value with a file's label in place of its path. A file that only excluded points name has a hash for a label. */
export function labelled(inputs: Inputs, name: string, value: unknown): unknown {
  const files = inputs.get(name);
  return files === undefined || value === null ? value : (files.get(value as string)?.label ?? hashOf(String(value)));
}
