/** Reads a study's YAML or JSON within limits, into an entry that knows the line and the spelling of every value. */
import * as yaml from 'yaml';
import { groupBy } from '../../support/collections.ts';
import { InputError, messageOf } from '../../support/errors.ts';
import { isScenarioFile, shownPath } from '../../support/paths.ts';
import { readText, sizeOfFile, whyUnreadable } from '../../support/text-file.ts';
import { type Ambiguity, ambiguityMessage, findAmbiguities } from './ambiguous-numbers.ts';
import { Entry, type KeyPath, type SourceText } from './entry.ts';

const MAX_MEGABYTES = 8;
const MAX_NESTING = 32;
/** This bounds the memory that parsing takes. */
const MAX_TOKENS = 2_000_000;
/** To resolve one alias the library searches all of these, so its time grows with their square. */
const MAX_ANCHORS_AND_ALIASES = 10_000;
const TOO_DEEP = `the study is nested more than ${MAX_NESTING} deep, the limit.`;
const TOO_MANY_TOKENS = `the study has more than ${MAX_TOKENS} YAML tokens, the limit. Give ranges or a sweep in place of long lists.`;

type Fail = (offset: number | undefined, message: string) => never;

/** Checks the limits while it parses. `parseDocument` would run out of memory before anything could check them. */
function* tokensOf(text: string, onNewLine: (offset: number) => void, fail: Fail): Generator<yaml.CST.Token> {
  const parser = new yaml.Parser(onNewLine);
  onNewLine(0);
  let count = 0;
  for (const lexeme of new yaml.Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    // The stack also holds the document, and a scalar that is being read.
    if (parser.stack.length > MAX_NESTING + 2) fail(parser.offset, TOO_DEEP);
    // Each escape in a quoted text can be an error of its own, so it counts as a token.
    count += lexeme.startsWith('"') ? lexeme.split('\\').length : 1;
    if (count > MAX_TOKENS) fail(parser.offset, TOO_MANY_TOKENS);
  }
  yield* parser.end();
}

/** The size of a value with its aliases written out. */
interface Extent {
  characters: number;
  depth: number;
}

/**
 * Holds a document to its limits with the aliases written out. The library's `maxAliasCount` counts uses and not size, so
 * it would pass 5,000 aliases of a megabyte of text, and refuse a few hundred aliases of small maps that are nested.
 */
function checkExtent(document: yaml.Document, fail: Fail): void {
  /** An anchor has no extent until its value ends. */
  const anchors = new Map<string, Extent | undefined>();
  let names = 0;
  function extentOf(node: unknown): Extent {
    if (!yaml.isNode(node)) return { characters: 0, depth: 0 };
    const refuse = (message: string): never => fail(node.range?.[0], message);
    if ((yaml.isAlias(node) || node.anchor) && ++names > MAX_ANCHORS_AND_ALIASES)
      refuse(`there are more than ${MAX_ANCHORS_AND_ALIASES} anchors and aliases, the limit. Write the values out.`);
    if (yaml.isAlias(node)) {
      const name = node.source.slice(0, 80);
      if (!anchors.has(node.source))
        refuse(`the alias *${name} has no anchor &${name} above it. Add one, or use quotes.`);
      return anchors.get(node.source) ?? refuse(`*${name} stands inside the value that it names. Write the value out.`);
    }
    if (node.anchor) anchors.set(node.anchor, undefined);
    const extent = { characters: 1, depth: yaml.isScalar(node) ? 0 : 1 };
    if (yaml.isScalar(node)) extent.characters += node.source?.length ?? 0;
    for (const part of partsOf(node)) {
      const { characters, depth } = extentOf(part);
      extent.characters += characters;
      extent.depth = Math.max(extent.depth, depth + 1);
    }
    if (extent.depth > MAX_NESTING) refuse(TOO_DEEP);
    if (extent.characters > MAX_MEGABYTES * 1e6)
      refuse(`with its aliases written out, this is more than ${MAX_MEGABYTES} MB, the limit. Use fewer of them.`);
    if (node.anchor) anchors.set(node.anchor, extent);
    return extent;
  }
  extentOf(document.contents);
}

const partsOf = (node: yaml.Node): unknown[] =>
  yaml.isCollection(node) ? node.items.flatMap((item) => (yaml.isPair(item) ? [item.key, item.value] : [item])) : [];

function adviceOn({ code, message }: yaml.YAMLError, text: string, language: string): string {
  if (code === 'TAB_AS_INDENT') return 'a tab indents this line. Indent with spaces.';
  const remedy = text.includes('\u00a0')
    ? 'The file has no-break spaces: retype them as ordinary ones.'
    : 'Check the brackets, quotes and indentation at and above this line.';
  return `this is not valid ${language}: ${message.slice(0, 200)}. ${remedy}`;
}

/** The text's first document, and its second if it has one. */
function compose(text: string, onNewLine: (offset: number) => void, fail: Fail): yaml.Document.Parsed[] {
  const composer = new yaml.Composer({ merge: true, uniqueKeys: false, resolveKnownTags: false });
  // The composer keeps an Error for every problem. Without their stack traces, millions of them fit in memory.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    const [first, second] = composer.compose(tokensOf(text, onNewLine, fail), true, text.length);
    return [first, second];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

const startOf = (node: unknown): number | undefined => (yaml.isNode(node) ? node.range?.[0] : undefined);

/** Where the key or item at `path` starts, or else the nearest thing around it. */
function offsetOf(document: yaml.Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    const pair = yaml.isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = yaml.isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/** Looks up how a scalar was written, through aliases and merged maps. */
function sourceTextOf(document: yaml.Document, ambiguities: readonly Ambiguity[]): SourceText {
  const byOffset = groupBy(ambiguities, ({ offset }) => offset);
  let scalars: unknown;
  function scalarAt(path: KeyPath): yaml.Scalar | undefined {
    if (scalars === undefined) {
      // This gives the study's value with each scalar's node in place of the scalar.
      const copy = document.clone();
      yaml.visit(copy, {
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
    ambiguitiesAt: (path) => (byOffset.size > 0 && byOffset.get(startOf(scalarAt(path)) ?? -1)) || [],
  };
}

/** Refuses what YAML would let through with a loss: a repeated key, or a number that a double cannot hold. */
function refuseLosses(document: yaml.Document, placeAt: (offset?: number) => string, failAt: Fail): void {
  const fail = (node: unknown, message: string): never => failAt(startOf(node), message);
  yaml.visit(document, {
    Map(_, map) {
      const seen = new Map<string, unknown>();
      for (const { key } of map.items) {
        if (!yaml.isScalar(key)) fail(key, 'a key must be a plain name, as in "load: 0.5".');
        const first = seen.get(String(key));
        if (first) fail(key, `the key "${key}" is given twice; the first is at ${placeAt(startOf(first))}. Keep one.`);
        seen.set(String(key), key);
      }
    },
    Scalar(_, scalar) {
      const { value, source = '' } = scalar;
      if (typeof value !== 'number' || !/^-?\d{16,300}$/.test(source) || BigInt(source) === BigInt(value)) return;
      const remedy = `Use a whole number up to ${Number.MAX_SAFE_INTEGER}.`;
      fail(scalar, `${source} would be rounded to ${BigInt(value)}. ${remedy}`);
    },
  });
}

async function readStudyText(path: string): Promise<string> {
  try {
    if ((await sizeOfFile(path)) > MAX_MEGABYTES * 1e6) throw new Error(`it is over the limit of ${MAX_MEGABYTES} MB`);
    return await readText(path);
  } catch (error) {
    throw new InputError(
      `Cannot read the study ${shownPath(path)}: ${whyUnreadable(error)} "croupier init locality" prints a study to start from.`,
    );
  }
}

export async function readYamlFile(path: string): Promise<Entry> {
  const lineCounter = new yaml.LineCounter();
  const placeAt = (offset = 0): string => `${shownPath(path)}:${lineCounter.linePos(offset).line}`;
  const fail: Fail = (offset, message) => {
    throw new InputError(`${placeAt(offset)}: ${message}`);
  };
  if (isScenarioFile(path)) {
    throw new InputError(
      `${shownPath(path)} is a scenario, not a study. "croupier init ${shownPath(path)} > study.yaml" writes a study of it.`,
    );
  }
  const text = (await readStudyText(path)).replace(/\r\n?/g, '\n');
  const [document, second] = compose(text, lineCounter.addNewLine, fail);
  const problem = document.errors[0] ?? document.warnings[0];
  if (problem !== undefined) fail(problem.pos[0], adviceOn(problem, text, /\.json$/i.test(path) ? 'JSON' : 'YAML'));
  if (second !== undefined) fail(second.range[0], 'a second document starts here. Keep one study in a file.');
  checkExtent(document, fail);
  const ambiguities = findAmbiguities(document, text);
  const certain = ambiguities.find(({ always }) => always);
  if (certain !== undefined) fail(certain.offset, ambiguityMessage(certain, certain.readings));
  refuseLosses(document, placeAt, fail);
  try {
    // The aliases are within their limits by now.
    const value = document.toJS({ maxAliasCount: -1 });
    return new Entry(value, [], (keys) => placeAt(offsetOf(document, keys)), sourceTextOf(document, ambiguities));
  } catch (error) {
    throw new InputError(`${shownPath(path)}: ${messageOf(error)}. Write the aliased values out.`);
  }
}
