/** Parses YAML within limits. The library's own `parseDocument` would run out of memory before anything could check them. */
import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type Node,
  Parser,
} from 'yaml';

export const MOST_MEGABYTES = 8;
const MOST_NESTING = 32;
/** These bound the memory that parsing takes. */
const MOST_TOKENS = 2_000_000;
/** The library searches all of them for each alias. */
const MOST_ANCHORS_AND_ALIASES = 10_000;
const MOST_PROBLEMS = 100;
const TOO_DEEP = `the study is nested more than ${MOST_NESTING} deep, the limit.`;

export type Fail = (offset: number | undefined, message: string) => never;

function* tokensOf(text: string, onNewLine: (offset: number) => void, fail: Fail): Generator<CST.Token> {
  const parser = new Parser(onNewLine);
  onNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    // The stack also holds the document, and a scalar that is being read.
    if (parser.stack.length > MOST_NESTING + 2) fail(parser.offset, TOO_DEEP);
    if (++count > MOST_TOKENS) {
      fail(
        parser.offset,
        `the study has more than ${MOST_TOKENS} YAML tokens, the limit. Give ranges or a sweep in place of long lists.`,
      );
    }
  }
  yield* parser.end();
}

/** A value with its aliases written out. */
interface Extent {
  characters: number;
  depth: number;
}

function checkExtent(document: Document, fail: Fail): void {
  /** An anchor has no extent until its value ends. */
  const anchors = new Map<string, Extent | undefined>();
  let names = 0;
  function extentOf(node: unknown): Extent {
    if (!isNode(node)) return { characters: 0, depth: 0 };
    const refuse = (message: string): never => fail(node.range?.[0], message);
    if ((isAlias(node) || node.anchor) && ++names > MOST_ANCHORS_AND_ALIASES)
      refuse(`there are more than ${MOST_ANCHORS_AND_ALIASES} anchors and aliases, the limit. Write the values out.`);
    if (isAlias(node)) {
      const name = node.source.slice(0, 80);
      if (!anchors.has(node.source))
        refuse(`the alias *${name} has no anchor &${name} above it. Add one, or use quotes.`);
      return anchors.get(node.source) ?? refuse(`*${name} stands inside the value that it names. Write the value out.`);
    }
    if (node.anchor) anchors.set(node.anchor, undefined);
    const extent = { characters: 1 + (isScalar(node) ? (node.source?.length ?? 0) : 0), depth: isScalar(node) ? 0 : 1 };
    for (const part of partsOf(node)) {
      const { characters, depth } = extentOf(part);
      extent.characters += characters;
      extent.depth = Math.max(extent.depth, depth + 1);
    }
    if (extent.depth > MOST_NESTING) refuse(TOO_DEEP);
    if (extent.characters > MOST_MEGABYTES * 1e6)
      refuse(`with its aliases written out, this is more than ${MOST_MEGABYTES} MB, the limit. Use fewer of them.`);
    if (node.anchor) anchors.set(node.anchor, extent);
    return extent;
  }
  extentOf(document.contents);
}

const partsOf = (node: Node): unknown[] =>
  isCollection(node) ? node.items.flatMap((item) => (isPair(item) ? [item.key, item.value] : [item])) : [];

function adviceOn(code: string, message: string, text: string, language: string): string {
  if (code === 'TAB_AS_INDENT') return 'a tab indents this line. Indent with spaces.';
  const remedy = text.includes('\u00a0')
    ? 'The file has no-break spaces: retype them as ordinary ones.'
    : 'Check the brackets, quotes and indentation at and above this line.';
  return `this is not valid ${language}: ${message.slice(0, 200)}. ${remedy}`;
}

export function parseYaml(text: string, language: string, onNewLine: (offset: number) => void, fail: Fail): Document {
  const composer = new Composer({ merge: true, uniqueKeys: false, resolveKnownTags: false });
  // The composer keeps an Error, with its stack, for every problem. It has no option that stops it.
  const { onError } = composer as unknown as { onError(...problem: unknown[]): void };
  let problems = 0;
  Object.assign(composer, { onError: (...problem: unknown[]) => ++problems > MOST_PROBLEMS || onError(...problem) });

  const [document, second] = composer.compose(tokensOf(text, onNewLine, fail), true, text.length);
  const [problem] = [...document.errors, ...document.warnings];
  if (problem !== undefined) fail(problem.pos[0], adviceOn(problem.code, problem.message, text, language));
  if (second !== undefined) fail(second.range[0], 'a second document starts here. Keep one study in a file.');
  checkExtent(document, fail);
  return document;
}
