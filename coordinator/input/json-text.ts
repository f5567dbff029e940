/** Parses JSON within limits, and finds lines in it. `JSON.parse` offers neither. */
import type { InputFile, JsonDocument, JsonPath } from '../../scenarios/kernel/index.ts';
import { quoted } from '../../support/plain-data.ts';

/** These bound the memory that parsing takes. Values are counted by their commas. */
const LIMITS = { containers: 3_000_000, values: 10_000_000, nesting: 64, keys: 100_000 };

const [QUOTE, BACKSLASH, COMMA, COLON] = [...'"\\,:'].map((mark) => mark.charCodeAt(0));
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = [...'{}[]'].map((mark) => mark.charCodeAt(0));

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}

type Mark = 'open' | 'comma' | 'key';

/**
 * Calls `visit` at the start of every object and array, at every comma and after every key, until it returns true, and
 * returns that offset. `path` holds the indexes that lead there and the keys, as written.
 */
function scan(text: string, visit: (path: JsonPath, mark: Mark) => boolean): number | undefined {
  const path: (string | number)[] = [];
  let stringStart = 0;
  let stringEnd = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      stringStart = at + 1;
      stringEnd = at = closingQuote(text, at);
    } else if (code === OPEN_OBJECT || code === OPEN_LIST) {
      if (visit(path, 'open')) return at;
      path.push(code === OPEN_LIST ? 0 : '');
    } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) path.pop();
    else if (code === COLON && path.length > 0) {
      path[path.length - 1] = text.slice(stringStart, stringEnd);
      if (visit(path, 'key')) return at;
    } else if (code === COMMA) {
      if (visit(path, 'comma')) return at;
      if (typeof path.at(-1) === 'number') (path[path.length - 1] as number)++;
    }
  }
  return undefined;
}

/** `text` begins on `firstLine`. */
export function checkLimits(text: string, refuse: InputFile['refuse'], firstLine = 1): void {
  let containers = 0;
  let values = 0;
  /** For each open object, by its depth. */
  const keys: number[] = [];
  let fault: string | undefined;
  const tooMany = (most: number, what: string): string =>
    `there are more than ${most} ${what}, the limit. Leave out what is not needed.`;
  const offset = scan(text, ({ length: depth }, mark) => {
    if (mark === 'open') {
      keys[depth + 1] = 0;
      if (++containers > LIMITS.containers) fault = tooMany(LIMITS.containers, 'JSON objects and lists');
      if (depth >= LIMITS.nesting)
        fault = `the JSON is nested more than ${LIMITS.nesting} levels deep, the limit. Flatten it.`;
    } else if (mark === 'key') {
      if (++keys[depth] > LIMITS.keys) fault = tooMany(LIMITS.keys, 'keys in one JSON object');
    } else if (++values > LIMITS.values) fault = tooMany(LIMITS.values, 'JSON values');
    return fault !== undefined;
  });
  if (fault !== undefined) refuse(fault, firstLine - 1 + lineAt(text, offset as number));
}

/** `JSON.parse` would keep the last of them. `text` must be valid JSON. */
function checkForRepeatedKeys(text: string, refuse: InputFile['refuse']): void {
  const keys: Set<string>[] = [];
  let key = '';
  const offset = scan(text, (path, mark) => {
    if (mark === 'open') keys.length = Math.min(keys.length, path.length + 1);
    if (mark !== 'key') return false;
    const written = path.at(-1) as string;
    key = written.includes('\\') ? JSON.parse(`"${written}"`) : written;
    keys[path.length] ??= new Set();
    const known = keys[path.length];
    return known.size === known.add(key).size;
  });
  if (offset !== undefined)
    refuse(`the key ${quoted(key)} is given twice in one object. Keep one.`, lineAt(text, offset));
}

/** V8 gives either a position, or the text from ten characters before the fault. */
function faultOffset(text: string, message: string): number {
  const position = / at position (\d+)/.exec(message);
  if (position !== null) return Number(position[1]);
  const excerpt = /, \.\.\."(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message);
  if (excerpt !== null) return text.indexOf(excerpt[1]) + 10;
  return message.includes('end of JSON') ? text.trimEnd().length : text.search(/\S/);
}

function lineOf(text: string, path: JsonPath): number | undefined {
  const steps = path.map((step) => String(step).toLowerCase());
  for (let depth = path.length; depth > 0; depth--) {
    const offset = scan(
      text,
      (here, mark) =>
        mark === 'open' && here.length === depth && here.every((step, at) => String(step).toLowerCase() === steps[at]),
    );
    if (offset !== undefined) return lineAt(text, offset);
  }
  return undefined;
}

export function parseJson(text: string, refuse: InputFile['refuse']): JsonDocument<unknown> {
  if (text.trim() === '') refuse('the file is empty. It must hold JSON.');
  checkLimits(text, refuse);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    refuse(
      `the JSON is malformed: ${message.replace(/\s+/g, ' ')}. Look for a comment, a stray comma or a missing end.`,
      lineAt(text, faultOffset(text, message)),
    );
  }
  checkForRepeatedKeys(text, refuse);
  return { data, lineOf: (path) => lineOf(text, path) };
}
