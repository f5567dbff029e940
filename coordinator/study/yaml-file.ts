import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, visit, type YAMLSeq } from 'yaml';
import { InputError, messageOf } from '../../workers/errors.ts';
import { isScenarioFile, shownPath } from '../paths.ts';
import { Entry, type KeyPath } from './entry.ts';
import { readText, sizeOfFile, whyUnreadable } from './text-file.ts';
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

/** Looks up a scalar's text as it was written, through aliases and merged maps. */
function sourceLookup(document: Document): (path: KeyPath) => string | undefined {
  let sources: unknown;
  return (path) => {
    if (sources === undefined) {
      const copy = document.clone();
      visit(copy, {
        Scalar(role, scalar) {
          if (role !== 'key') scalar.value = scalar.source;
        },
      });
      sources = copy.toJS({ maxAliasCount: -1 });
    }
    const found = path.reduce<unknown>((part, step) => (part as Record<string, unknown> | undefined)?.[step], sources);
    return typeof found === 'string' ? found : undefined;
  };
}

/** Finds 43,200 in `[43,200, 86,400]`. A list with no spaces at all, as programs write them, is taken at its word. */
function splitNumber(text: string, { items }: YAMLSeq): string | undefined {
  const spans = items.flatMap((item) => (isScalar(item) && item.range ? [item.range] : []));
  const joints = spans
    .slice(1)
    .map((right, at) => ({ gap: text.slice(spans[at][1], right[0]), pair: text.slice(spans[at][0], right[1]) }));
  const spaced = joints.some(({ gap }) => /^, +$/.test(gap));
  return joints.find(({ pair }) => (spaced ? /^[-+]?\d+,\d/ : /^[-+]?\d+,0\d/).test(pair))?.pair;
}

/** Refuses what YAML would let through with a loss: a repeated key, a split number, or one that a double cannot hold. */
function refuseLosses(document: Document, text: string, placeAt: (offset?: number) => string): void {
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
    Seq(_, list) {
      const split = list.flow ? splitNumber(text, list) : undefined;
      if (split === undefined) return;
      fail(
        list,
        `${split} would be read as two numbers. If it is one, write it with a decimal point and no thousands separator. If it is two, put a space after the comma.`,
      );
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
  refuseLosses(document, text, placeAt);
  try {
    // The aliases are within their limits by now.
    const value = document.toJS({ maxAliasCount: -1 });
    return new Entry(value, [], (keys) => placeAt(offsetOf(document, keys)), sourceLookup(document));
  } catch (error) {
    throw new InputError(`${shownPath(path)}: ${messageOf(error)}. Write the aliased values out.`);
  }
}
