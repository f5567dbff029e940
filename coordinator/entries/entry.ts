import { InputError } from '../../support/errors.ts';
import { quoted } from '../../support/plain-data.ts';
import { type Ambiguity, ambiguityMessage, pointAmbiguities } from './ambiguous-numbers.ts';
import { type NumberRule, obeys } from './schema.ts';
import { asNumber, spelled, suggestion, typingAdvice } from './spelling.ts';

export type KeyPath = readonly (string | number)[];

/** How a study file spells its scalars. */
export interface SourceText {
  sourceAt(path: KeyPath): string | undefined;
  ambiguitiesAt(path: KeyPath): readonly Ambiguity[];
}

/** A value from a study file or the command line, with the place that it came from, so that an error can name the line. */
export class Entry {
  constructor(
    readonly value: unknown,
    private readonly path: KeyPath,
    private readonly locate: (path: KeyPath) => string,
    private readonly written?: SourceText,
  ) {}

  /** The value as text for a program, in which 1.0 and 007 stay as they were written. */
  get text(): string {
    return this.written?.sourceAt(this.path) ?? String(this.value);
  }

  /** 'study.yaml:4', or the option that gave the value. */
  get place(): string {
    return this.locate(this.path);
  }

  get isMap(): boolean {
    return typeof this.value === 'object' && this.value !== null && !Array.isArray(this.value);
  }

  fail(message: string): never {
    throw new InputError(`${this.place}: ${message}`);
  }

  /** Throws an error that says what the value is, and that it must be `wanted`. */
  expected(wanted: string): never {
    const name = this.path.filter((step) => typeof step === 'string').join('.') || 'the study';
    return this.fail(`${name} is ${quoted(this.value)}, but it must be ${wanted}.${typingAdvice(this.value)}`);
  }

  /**
   * A map's entries in order, under the spelling that `known` has. An empty section is an empty map. `kind` and `example`
   * go into errors, and `misplaced` may give better advice on an unknown key than the nearest spelling.
   */
  fields(
    known: readonly string[],
    kind: string,
    example: string,
    misplaced?: (key: string) => string | undefined,
  ): Map<string, Entry> {
    if (this.value !== null && !this.isMap) this.expected(`a map, such as ${example}`);
    const fields = new Map<string, Entry>();
    for (const [key, field] of this.parts()) {
      const name =
        spelled(key, known) ??
        field.fail(`unknown ${kind} ${quoted(key)}. ${misplaced?.(key) ?? unknownKeyAdvice(key, field.value, known)}`);
      const earlier = fields.get(name);
      if (earlier !== undefined) field.fail(`${name} is already given at ${earlier.place}. Keep one of the two.`);
      fields.set(name, field);
    }
    return fields;
  }

  /** The entries of a map whose keys are the user's to choose. */
  freeFields(example: string): Map<string, Entry> {
    return this.fields(this.isMap ? Object.keys(this.value as object) : [], 'name', example);
  }

  /** The entries of a map or a list, each with its key or index. Any other value has none. */
  parts(): [string, Entry][] {
    const parts = typeof this.value === 'object' ? Object.entries(this.value ?? {}) : [];
    return parts.map(([key, part]) => [key, new Entry(part, [...this.path, key], this.locate, this.written)]);
  }

  /** The entries whose keys spell `name`, which is one of `names`. It serves for a map that cannot be checked yet. */
  under(name: string, names: readonly string[] = [name]): Entry[] {
    return this.parts().flatMap(([key, part]) => (spelled(key, names) === name ? part : []));
  }

  /** A list's entries. A lone value is a list of one, and an empty section a list of none. */
  items(): Entry[] {
    if (!Array.isArray(this.value)) return this.value === null ? [] : [this];
    return this.value.map((value, index) => new Entry(value, [...this.path, index], this.locate, this.written));
  }

  /** The same place with another value, such as one step of a range. */
  withValue(value: unknown): Entry {
    return new Entry(value, this.path, this.locate);
  }

  /** Refuses a number here, or in a list or map here, whose text may also stand for another number that `takes` accepts. */
  refuseAmbiguous(takes: (value: number) => boolean): void {
    const { value, path, written } = this;
    if (typeof value === 'object' && value !== null) for (const [, part] of this.parts()) part.refuseAmbiguous(takes);
    else if (written !== undefined) this.refuseAny(written.ambiguitiesAt(path), takes);
    else if (typeof value === 'string') this.refuseAny(pointAmbiguities(value.trim()), takes);
  }

  refuseAny(ambiguities: readonly Ambiguity[], takes: (value: number) => boolean): void {
    for (const ambiguity of ambiguities) {
      const readings = ambiguity.always ? ambiguity.readings : ambiguity.readings.filter(takes);
      if (ambiguity.always || readings.length > 0) this.fail(ambiguityMessage(ambiguity, readings));
    }
  }

  number(wanted = 'a number', accepts: (value: number) => boolean = () => true): number {
    const value = asNumber(this.value);
    return typeof value === 'number' && Number.isFinite(value) && accepts(value) ? value : this.expected(wanted);
  }

  /** A number within the rule's bounds. `wanted` describes them in the error. */
  within(rule: NumberRule, wanted = `a whole number from ${rule.minimum} to ${rule.maximum}`): number {
    this.refuseAmbiguous((value) => obeys(value, rule));
    return this.number(wanted, (value) => obeys(value, rule));
  }

  /** The one of `known` that the value spells. */
  choice<Word extends string>(known: readonly Word[], kind: string): Word {
    const word = typeof this.value === 'string' ? this.value : this.expected(`one of: ${known.join(', ')}`);
    return (spelled(word, known) as Word) ?? this.fail(`unknown ${kind} ${quoted(word)}. ${suggestion(word, known)}`);
  }
}

/** Inside braces, `load:0.5` and the end of `load: 0, 5` are both keys without a value. */
function unknownKeyAdvice(key: string, value: unknown, known: readonly string[]): string {
  if (value === null && /^\d+$/.test(key))
    return 'A comma ends a value: write numbers with a decimal point and no thousands separator.';
  if (value === null && /[:=]/.test(key))
    return `Write it as ${key.replace(/\s*[:=]\s*/, ': ')}, with a colon and a space.`;
  return suggestion(key, known);
}
