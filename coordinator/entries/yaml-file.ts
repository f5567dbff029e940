import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, type Scalar, visit } from 'yaml';
import { InputError, messageOf } from '../../support/errors.ts';
import { isScenarioFile, shownPath } from '../../support/paths.ts';
import { readText, sizeOfFile, whyUnreadable } from '../../support/text-file.ts';
import { type Doubt, doubtMessage, doubtsIn } from './doubtful-numbers.ts';
import { Entry, type KeyPath, type Written } from './entry.ts';
import { MOST_MEGABYTES, parseYaml } from './yaml-syntax.ts';

const startOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

/** Where the key or item at `path` starts, or else the nearest thing around it. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/** Looks up how a scalar was written, through aliases and merged maps. */
function writtenIn(document: Document, doubts: ReadonlyMap<number, Doubt[]>): Written {
  let scalars: unknown;
  function scalarAt(path: KeyPath): Scalar | undefined {
    if (scalars === undefined) {
      // This gives the study's value with each scalar's node in place of the scalar.
      const copy = document.clone();
      visit(copy, {
        Scalar(role, scalar) {
          if (role !== 'key') scalar.value = () => scalar;
        },
      });
      scalars = copy.toJS({ maxAliasCount: -1 });
    }
    const found = path.reduce<unknown>((part, step) => (part as Record<string, unknown> | undefined)?.[step], scalars);
    return typeof found === 'function' ? found() : undefined;
  }
  return {
    sourceAt: (path) => scalarAt(path)?.source,
    doubtsAt: (path) => (doubts.size > 0 && doubts.get(startOf(scalarAt(path)) ?? -1)) || [],
  };
}

/** Refuses what YAML would let through with a loss: a repeated key, or a number that a double cannot hold. */
function refuseLosses(document: Document, placeAt: (offset?: number) => string): void {
  const fail = (node: unknown, message: string): never => {
    throw new InputError(`${placeAt(startOf(node))}: ${message}`);
  };
  visit(document, {
    Pair(_, { key }) {
      if (!isScalar(key)) fail(key, 'a key must be a plain name, as in "load: 0.5".');
    },
  });
  visit(document, {
    Map(_, map) {
      const seen = new Map<string, unknown>();
      for (const { key } of map.items) {
        const first = seen.get(String(key));
        if (first) fail(key, `the key "${key}" is given twice; the first is at ${placeAt(startOf(first))}. Keep one.`);
        seen.set(String(key), key);
      }
    },
    Scalar(_, scalar) {
      const { value, source = '' } = scalar;
      if (typeof value !== 'number' || !/^-?\d{16,300}$/.test(source) || BigInt(source) === BigInt(value)) return;
      fail(
        scalar,
        `${source} would be rounded to ${BigInt(value)}. Use a whole number up to ${Number.MAX_SAFE_INTEGER}.`,
      );
    },
  });
}

async function textOf(path: string): Promise<string> {
  try {
    if ((await sizeOfFile(path)) > MOST_MEGABYTES * 1e6)
      throw new Error(`it is over the limit of ${MOST_MEGABYTES} MB`);
    return await readText(path);
  } catch (error) {
    throw new InputError(
      `Cannot read the study ${shownPath(path)}: ${whyUnreadable(error)} "croupier init locality" prints a study to start from.`,
    );
  }
}

export async function readYamlFile(path: string): Promise<Entry> {
  const lineCounter = new LineCounter();
  const placeAt = (offset = 0): string => `${shownPath(path)}:${lineCounter.linePos(offset).line}`;
  if (isScenarioFile(path)) {
    throw new InputError(
      `${shownPath(path)} is a scenario, not a study. "croupier init ${shownPath(path)} > study.yaml" writes a study of it.`,
    );
  }
  const text = (await textOf(path)).replace(/\r\n?/g, '\n');
  const document = parseYaml(
    text,
    /\.json$/i.test(path) ? 'JSON' : 'YAML',
    lineCounter.addNewLine,
    (offset, message) => {
      throw new InputError(`${placeAt(offset)}: ${message}`);
    },
  );
  const doubts = doubtsIn(document, text);
  for (const [offset, found] of doubts) {
    const doubt = found.find(({ always }) => always);
    if (doubt !== undefined) throw new InputError(`${placeAt(offset)}: ${doubtMessage(doubt, doubt.readings)}`);
  }
  refuseLosses(document, placeAt);
  try {
    // The aliases are within their limits by now.
    const value = document.toJS({ maxAliasCount: -1 });
    return new Entry(value, [], (keys) => placeAt(offsetOf(document, keys)), writtenIn(document, doubts));
  } catch (error) {
    throw new InputError(`${shownPath(path)}: ${messageOf(error)}. Write the aliased values out.`);
  }
}
