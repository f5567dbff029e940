import type { InputFile } from '../../kernel/index.ts';
import { LIMITS } from './limits.ts';
import { firstBeyond, isBlank, type Line, lineAt, quote } from './text.ts';

type Step = string | number;

/**
 * Calls `visit` at the start of every object and array, until it returns true, and returns that offset. `path` holds
 * the indexes that lead there and the keys, as written. `JSON.parse` offers neither positions nor limits.
 */
function findContainer(text: string, visit: (path: readonly Step[]) => boolean): number | undefined {
  const path: Step[] = [];
  let stringStart = 0;
  let stringEnd = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      stringStart = ++at;
      while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
      stringEnd = at;
    } else if (character === '{' || character === '[') {
      if (visit(path)) return at;
      path.push(character === '[' ? 0 : '');
    } else if (character === '}' || character === ']') path.pop();
    else if (character === ':') path[path.length - 1] = text.slice(stringStart, stringEnd);
    else if (character === ',' && typeof path.at(-1) === 'number') (path[path.length - 1] as number)++;
  }
  return undefined;
}

/** A value in a JSON file that knows where it lies, and refuses the file when it has the wrong type. */
export class JsonValue {
  readonly value: unknown;
  private readonly path: readonly Step[];
  private readonly text: string;
  private readonly file: InputFile;

  constructor(value: unknown, path: readonly Step[], text: string, file: InputFile) {
    this.value = value;
    this.path = path;
    this.text = text;
    this.file = file;
  }

  /** The line where the value starts or, for a plain or missing value, the object or array around it. */
  readonly line: Line = () => {
    for (let depth = this.path.length; depth > 0; depth--) {
      const isHere = (path: readonly Step[]): boolean =>
        path.length === depth && path.every((step, at) => step === this.path[at]);
      const offset = findContainer(this.text, isHere);
      if (offset !== undefined) return lineAt(this.text, offset);
    }
    return undefined;
  };

  get isPresent(): boolean {
    return !isBlank(this.value);
  }

  /** The first of the fields that is present, or else the first. */
  field(...names: string[]): JsonValue {
    const { value } = this;
    if (typeof value !== 'object' || value === null || Array.isArray(value)) this.refuse('an object');
    const fields = value as Record<string, unknown>;
    const name = names.find((candidate) => !isBlank(fields[candidate])) ?? names[0];
    return this.child(fields[name], name);
  }

  /** A missing list is an empty one. */
  *items(): Generator<JsonValue> {
    if (!this.isPresent) return;
    if (!Array.isArray(this.value)) this.refuse('a list');
    for (const [index, item] of this.value.entries()) yield this.child(item, index);
  }

  /** A name or an id, which some writers give as a whole number. */
  key(): string {
    if (Number.isSafeInteger(this.value)) return String(this.value);
    if (typeof this.value !== 'string' || !this.isPresent) this.refuse('a name in quotes');
    return this.value;
  }

  private child(value: unknown, step: Step): JsonValue {
    return new JsonValue(value, [...this.path, step], this.text, this.file);
  }

  private refuse(wanted: string): never {
    const place = this.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    const found = this.value === undefined ? 'missing' : quote(this.value);
    this.file.refuse(`${place.slice(1)} is ${found}, where WfFormat has ${wanted}`, this.line());
  }
}

/** V8 gives either a position, or the text from ten characters before the fault. */
function faultOffset(text: string, message: string): number {
  const position = / at position (\d+)/.exec(message);
  if (position !== null) return Number(position[1]);
  const excerpt = /, \.\.\."(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message);
  if (excerpt !== null) return text.indexOf(excerpt[1]) + 10;
  return message.includes('end of JSON') ? text.trimEnd().length : text.indexOf('{');
}

export function parseJson(text: string, file: InputFile): JsonValue {
  if (firstBeyond(LIMITS.values, ',', text) !== undefined) {
    file.refuse(`there are more than ${LIMITS.values} JSON values, the limit. Give the tasks as CSV`);
  }
  let containers = 0;
  const excess = findContainer(text, (path) => ++containers > LIMITS.elements || path.length >= LIMITS.nesting);
  if (excess !== undefined) {
    file.refuse(
      containers > LIMITS.elements
        ? `there are more than ${LIMITS.elements} JSON objects and lists, the limit. Give the tasks as CSV`
        : `the JSON is nested more than ${LIMITS.nesting} levels deep, the limit. WfFormat needs fewer than ten`,
      lineAt(text, excess),
    );
  }
  try {
    return new JsonValue(JSON.parse(text), [], text, file);
  } catch (error) {
    const { message } = error as Error;
    file.refuse(
      `the JSON is malformed: ${message.replace(/\s+/g, ' ')}. Look for a comment, a stray comma or a missing end`,
      lineAt(text, faultOffset(text, message)),
    );
  }
}
