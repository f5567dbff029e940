/** Checks parsed JSON against a Zod schema, after mending what a person's typing changes: letter case and quotes. */
import * as z from 'zod';
import type { InputFile, JsonDocument, JsonPath } from '../../scenarios/kernel/index.ts';
import { quoted } from '../../support/plain-data.ts';
import { asNumber, spelled, suggestion } from '../entries/spelling.ts';
import { alternativesOf, type Description, phraseOf } from '../scenario/parameters.ts';

/** Zod lists every issue of a document, and millions would not fit in memory. So it never sees one with more than this. */
const MAX_ISSUES = 10_000;

type RefuseAt = (message: string, path: JsonPath) => never;

const placeOf = (path: JsonPath): string =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.slice(0, 100)}`))
    .join('')
    .replace(/^\./, '') || 'the file';

function memberOf({ properties = {}, additionalProperties, items }: Description, step: string | number): Description {
  const member =
    typeof step === 'number' ? items : Object.hasOwn(properties, step) ? properties[step] : additionalProperties;
  return typeof member === 'object' && !Array.isArray(member) ? member : {};
}

/** The alternative of `description` that has one of these JSON types. */
const ofType = (description: Description, ...types: string[]): Description | undefined =>
  alternativesOf(description).find(({ type }) => types.includes(type as string));

/** What the user reads of Zod's issue with `value`, which lies at `path` and should be as `wanted` describes. */
function explain({ code, message }: z.core.$ZodIssue, value: unknown, path: JsonPath, wanted: Description): string {
  const found = `${placeOf(path)} is ${value === undefined ? 'missing' : quoted(value)}`;
  const isDescribed =
    code === 'invalid_type' || code === 'invalid_value' || (code !== 'custom' && typeof value === 'number');
  if (!isDescribed) return `${found}. ${message.replace(/\.$/, '')}.`;
  return `${found}, but it must be ${alternativesOf(wanted).map(phraseOf).join(', or ')}.`;
}

function normaliseText(value: string, description: Description): unknown {
  const text = ofType(description, 'string');
  if (text !== undefined) {
    const words = (text.enum ?? [text.const]).filter((word) => typeof word === 'string');
    return spelled(value, words) ?? value;
  }
  if (ofType(description, 'boolean') && /^(true|false)$/i.test(value)) return /^t/i.test(value);
  return ofType(description, 'number', 'integer') ? asNumber(value) : value;
}

/**
 * Walks a document beside its JSON Schema, and spells keys, fixed words and numbers as the schema does. Lists are changed
 * in place. `sources` has the Zod schema that each part of `root` came from, by the part's `sourceIndex`.
 */
function normalise(data: unknown, root: Description, sources: readonly z.core.$ZodType[], refuse: RefuseAt): unknown {
  const path: (string | number)[] = [];
  let issues = 0;
  let firstIssue: [string, JsonPath] | undefined;

  function visit(given: unknown, description: Description): unknown {
    if (typeof given === 'object' && given !== null) {
      const container = ofType(description, Array.isArray(given) ? 'array' : 'object');
      if (container !== undefined && !Array.isArray(given)) return visitRecord(given, container);
      if (container !== undefined && Array.isArray(given) && given.length > 0) return visitList(given, container);
    }
    const value = typeof given === 'string' ? normaliseText(given, description) : given;
    const schema = sources[description.sourceIndex as number];
    const issue = schema && z.safeParse(schema, value).error?.issues[0];
    if (issue !== undefined) {
      firstIssue ??= [explain(issue, value, path, description), [...path]];
      if (++issues > MAX_ISSUES) refuse(...firstIssue);
    }
    return value;
  }

  function visitMember(value: unknown, container: Description, step: string | number): unknown {
    path.push(step);
    const normal = visit(value, memberOf(container, step));
    path.pop();
    return normal;
  }

  function visitList(items: unknown[], container: Description): unknown[] {
    const { maxItems = Infinity } = container;
    if (items.length > maxItems)
      refuse(`${placeOf(path)} has ${items.length} items, and the limit is ${maxItems}. Use fewer.`, path);
    for (let index = 0; index < items.length; index++) items[index] = visitMember(items[index], container, index);
    return items;
  }

  function visitRecord(value: object, container: Description): object {
    const known = Object.keys(container.properties ?? {});
    const members = new Map<string, unknown>();
    for (const [key, member] of Object.entries(value)) {
      const name = spelled(key, known) ?? key;
      if (container.additionalProperties === false && !known.includes(name))
        refuse(`${placeOf(path)} has the unknown key ${quoted(key)}. ${suggestion(key, known)}`, [...path, key]);
      if (members.has(name)) refuse(`${placeOf(path)} gives ${name} twice. Keep one.`, path);
      members.set(name, visitMember(member, container, name));
    }
    for (const name of container.required ?? []) if (!members.has(name)) visitMember(undefined, container, name);
    return Object.fromEntries(members);
  }

  return visit(data, root);
}

export function applySchema<Schema extends z.ZodType>(
  { data, lineOf }: JsonDocument<unknown>,
  schema: Schema,
  refuse: InputFile['refuse'],
): JsonDocument<z.output<Schema>> {
  const refuseAt: RefuseAt = (message, path) => refuse(message, lineOf(path));
  const sources: z.core.$ZodType[] = [];
  const root = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      jsonSchema.sourceIndex = sources.push(zodSchema) - 1;
    },
  });
  const normal = normalise(data, root, sources, refuseAt);
  const parsed = schema.safeParse(normal);
  if (parsed.success) return { data: parsed.data, lineOf };
  const [issue] = parsed.error.issues;
  const path = issue.path as JsonPath;
  let [value, wanted] = [normal, root as Description];
  for (const step of path) {
    value = (value as Record<string, unknown> | undefined)?.[step];
    wanted = memberOf(ofType(wanted, 'object', 'array') ?? {}, step);
  }
  return refuseAt(explain(issue, value, path, wanted), path);
}
