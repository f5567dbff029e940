/** Fits parsed JSON to a schema, forgiving what a person's typing changes. */
import * as z from 'zod';
import type { InputFile, JsonDocument, JsonPath } from '../../scenarios/kernel/index.ts';
import { quoted } from '../../support/plain-data.ts';
import { asNumber, spelled, suggestion } from '../entries/spelling.ts';
import { alternativesOf, type Description, phraseOf } from '../scenario/parameters.ts';

/** The schema has the last word, but it lists every fault, and millions of them would not fit in memory. */
const MOST_MISFITS = 10_000;

const placeOf = (path: JsonPath): string =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.slice(0, 100)}`))
    .join('')
    .replace(/^\./, '') || 'the file';

const memberOf = (
  { properties = {}, additionalProperties, items }: Description,
  step: string | number,
): Description => {
  const member =
    typeof step === 'number' ? items : Object.hasOwn(properties, step) ? properties[step] : additionalProperties;
  return typeof member === 'object' && !Array.isArray(member) ? member : {};
};

const taking = (description: Description, ...types: string[]): Description | undefined =>
  alternativesOf(description).find(({ type }) => types.includes(type as string));

const mustBe = (description: Description): string =>
  `, but it must be ${alternativesOf(description).map(phraseOf).join(', or ')}`;

const shown = (value: unknown): string => (value === undefined ? 'missing' : quoted(value));

function tidiedText(value: string, description: Description): unknown {
  const text = taking(description, 'string');
  if (text !== undefined) {
    const words = (text.enum ?? [text.const]).filter((word) => typeof word === 'string');
    return spelled(value, words) ?? value;
  }
  if (taking(description, 'boolean') && /^(true|false)$/i.test(value)) return /^t/i.test(value);
  return taking(description, 'number', 'integer') ? asNumber(value) : value;
}

/** By the description alone, and without a look at the members. */
function seemsToFit(value: unknown, description: Description): boolean {
  const { type, anyOf, minimum = -Infinity, maximum = Infinity, exclusiveMinimum, minItems, minLength } = description;
  if (anyOf !== undefined) return anyOf.some((alternative) => seemsToFit(value, alternative));
  if (description.enum?.includes(value as string) === false) return false;
  if (typeof type !== 'string') return true;
  if (typeof value === 'number') {
    const inRange = value >= minimum && value <= maximum && value > Number(exclusiveMinimum ?? -Infinity);
    return inRange && (type === 'number' || (type === 'integer' && Number.isInteger(value)));
  }
  if (Array.isArray(value)) return type === 'array' && value.length >= (minItems ?? 0);
  if (typeof value === 'string') return type === 'string' && value.length >= (minLength ?? 0);
  return type === (value === null ? 'null' : typeof value);
}

class Tidier {
  private readonly refuse: (message: string, path: JsonPath) => never;
  private readonly path: (string | number)[] = [];
  private misfits = 0;
  private firstMisfit?: [string, JsonPath];

  constructor(refuse: (message: string, path: JsonPath) => never) {
    this.refuse = refuse;
  }

  /** Lists are changed in place. */
  tidied(given: unknown, description: Description): unknown {
    const value = typeof given === 'string' ? tidiedText(given, description) : given;
    if (!seemsToFit(value, description)) {
      this.firstMisfit ??= [`${placeOf(this.path)} is ${shown(value)}${mustBe(description)}.`, [...this.path]];
      if (++this.misfits > MOST_MISFITS) this.refuse(...this.firstMisfit);
    }
    if (typeof value !== 'object' || value === null) return value;
    const container = taking(description, Array.isArray(value) ? 'array' : 'object');
    if (container === undefined) return value;
    return Array.isArray(value) ? this.list(value, container) : this.record(value, container);
  }

  private member(value: unknown, container: Description, step: string | number): unknown {
    this.path.push(step);
    const tidy = this.tidied(value, memberOf(container, step));
    this.path.pop();
    return tidy;
  }

  private list(items: unknown[], container: Description): unknown[] {
    const { path } = this;
    const { maxItems = Infinity } = container;
    if (items.length > maxItems)
      this.refuse(`${placeOf(path)} has ${items.length} items, and the limit is ${maxItems}. Use fewer.`, path);
    for (let index = 0; index < items.length; index++) items[index] = this.member(items[index], container, index);
    return items;
  }

  private record(value: object, container: Description): object {
    const { path, refuse } = this;
    const known = Object.keys(container.properties ?? {});
    const members = new Map<string, unknown>();
    for (const [key, member] of Object.entries(value)) {
      const name = spelled(key, known) ?? key;
      if (container.additionalProperties === false && !known.includes(name))
        refuse(`${placeOf(path)} has the unknown key ${quoted(key)}. ${suggestion(key, known)}`, [...path, key]);
      if (members.has(name)) refuse(`${placeOf(path)} gives ${name} twice. Keep one.`, path);
      members.set(name, this.member(member, container, name));
    }
    for (const name of container.required ?? []) if (!members.has(name)) this.member(undefined, container, name);
    return Object.fromEntries(members);
  }
}

export function fitted<Schema extends z.ZodType>(
  { data, lineOf }: JsonDocument<unknown>,
  schema: Schema,
  refuse: InputFile['refuse'],
): JsonDocument<z.output<Schema>> {
  const refuseAt = (message: string, path: JsonPath): never => refuse(message, lineOf(path));
  const whole = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  const tidy = new Tidier(refuseAt).tidied(data, whole);
  const parsed = schema.safeParse(tidy);
  if (parsed.success) return { data: parsed.data, lineOf };
  const [{ code, message, path: steps }] = parsed.error.issues;
  const path = steps as JsonPath;
  const value = path.reduce((inside: unknown, step) => (inside as Record<string, unknown> | undefined)?.[step], tidy);
  const wanted = path.reduce<Description>(
    (inside, step) => memberOf(taking(inside, 'object', 'array') ?? {}, step),
    whole,
  );
  const saysIt =
    code === 'invalid_type' || code === 'invalid_value' || (code !== 'custom' && typeof value === 'number');
  const remedy = saysIt ? mustBe(wanted) : `. ${message.replace(/\.$/, '')}`;
  return refuseAt(`${placeOf(path)} is ${shown(value)}${remedy}.`, path);
}
