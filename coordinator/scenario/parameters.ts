/** What the harness knows of a scenario's parameters, read from their schema. */
import * as z from 'zod';
import type { FileReader, InputFile } from '../../scenarios/kernel/index.ts';
import { readerOf, slotOf } from '../../workers/models/point-context.ts';
import { type NumberRule, obeys } from '../entries/schema.ts';

export interface Parameter {
  readonly name: string;
  readonly label: string;
  readonly unit?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly required: boolean;
  /** The JSON types that it takes, apart from its `words`. */
  readonly types: readonly string[];
  /** The fixed words that it takes, such as the names of policies. */
  readonly words: readonly string[];
  /** What it takes, as a phrase: 'a number above 0'. */
  readonly accepts: string;
  /** Whether a number can be its value, or a part of it. This settles what an ambiguous number means. */
  readonly canHold: (value: number) => boolean;
  readonly reader?: FileReader;
  /** For a parameter that chooses a policy, the kind that it takes. */
  readonly policyKind?: string;
}

/** A reader of the harness's own, which is also given the file's path. */
export interface PathReader extends Omit<FileReader, 'read'> {
  read(file: InputFile, params: Record<string, unknown>, path: string): unknown;
}

export type Description = z.core.JSONSchema.JSONSchema;

/** 'meanWaitTime' as 'mean wait time'. */
export const labelFromName = (name: string): string =>
  name.replaceAll('_', ' ').replace(/(?<=[a-z\d])[A-Z](?=[a-z])/g, (capital) => ` ${capital.toLowerCase()}`);

/** The members of a union, each with one type at most. Zod writes a union with `anyOf`, or as a list of types. */
export function alternativesOf(description: Description): Description[] {
  if (Array.isArray(description.type)) return description.type.map((type) => ({ ...description, type }));
  return description.anyOf?.flatMap(alternativesOf) ?? [description];
}

const constantsOf = (description: Description): unknown[] =>
  description.enum ?? ('const' in description ? [description.const] : []);

/** Where the schema does not tell, any whole number can be a part of the value. */
function canHold(description: Description, value: number): boolean {
  return alternativesOf(description).some((alternative) => {
    const { type, items } = alternative;
    if (constantsOf(alternative).length > 0) return constantsOf(alternative).includes(value);
    if (type === 'number' || type === 'integer') return obeys(value, alternative as NumberRule);
    if (type === 'array' && typeof items === 'object' && !Array.isArray(items)) return canHold(items, value);
    return (type === undefined || type === 'array' || type === 'object') && Number.isInteger(value);
  });
}

const TYPE_NOUNS: Readonly<Record<string, string>> = {
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  string: 'text',
  array: 'a list',
  object: 'a map',
  null: 'null',
};

export function phraseOf(description: Description): string {
  const constants = constantsOf(description);
  if (constants.length > 0) return constants.length === 1 ? String(constants[0]) : `one of: ${constants.join(', ')}`;
  const { type, minimum, maximum, exclusiveMinimum, exclusiveMaximum } = description;
  const noun = TYPE_NOUNS[String(type)] ?? 'any value';
  if (type !== 'number' && type !== 'integer') return noun;
  const stated = (bound: unknown): boolean => typeof bound === 'number' && Math.abs(bound) !== Number.MAX_SAFE_INTEGER;
  if (stated(minimum) && stated(maximum)) return `${noun} from ${minimum} to ${maximum}`;
  const bounds = [
    stated(minimum) && `of at least ${minimum}`,
    stated(exclusiveMinimum) && `above ${exclusiveMinimum}`,
    stated(maximum) && `up to ${maximum}`,
    stated(exclusiveMaximum) && `below ${exclusiveMaximum}`,
  ];
  return `${noun} ${bounds.filter(Boolean).join(' and ')}`.trim();
}

export function parametersOf(schema: z.ZodObject): Parameter[] {
  const whole = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return Object.entries(schema.shape).map(([name, field]) => {
    const description = whole.properties?.[name] as Description;
    const alternatives = alternativesOf(description);
    const isWords = (alternative: Description): boolean => typeof constantsOf(alternative)[0] === 'string';
    const reader = readerOf(field);
    const policyKind = slotOf(field)?.kind;
    const phrases = [...alternatives.map(phraseOf), ...(policyKind ? ['the path of your own'] : [])];
    return {
      name,
      label: description.title ?? labelFromName(name),
      unit: description.unit as string | undefined,
      description: description.description,
      default: description.default,
      required: whole.required?.includes(name) ?? false,
      types: alternatives.filter((alternative) => !isWords(alternative)).flatMap(({ type }) => type ?? 'any'),
      words: alternatives.flatMap(constantsOf).filter((constant) => typeof constant === 'string'),
      accepts: reader ? 'the path of a file' : phrases.join(', or '),
      canHold: (value) => canHold(description, value),
      reader,
      policyKind,
    };
  });
}

export const takesWholeNumbers = ({ types }: Parameter): boolean =>
  types.includes('integer') && !types.includes('number');
