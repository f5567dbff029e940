/**
 * The rules of a study's keys, in the terms of JSON Schema (draft 7). A reader takes its keys, bounds and defaults from
 * the same objects that go into the schema for editors, so the two cannot disagree.
 */

export type Schema = Readonly<Record<string, unknown>>;

export interface NumberRule {
  readonly type: 'number' | 'integer';
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: number;
  readonly exclusiveMaximum?: number;
}

export const number = (description: string, bounds: Omit<NumberRule, 'type'> = {}) =>
  ({ description, type: 'number', ...bounds }) as const;

export const whole = (description: string, minimum: number, maximum: number) =>
  ({ description, type: 'integer', minimum, maximum }) as const;

export function obeys(value: number, rule: NumberRule): boolean {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = rule;
  const inBounds = value >= minimum && value <= maximum && value > exclusiveMinimum && value < exclusiveMaximum;
  return inBounds && (rule.type === 'number' || Number.isInteger(value));
}

export const ref = (definition: string): Schema => ({ $ref: `#/definitions/${definition}` });

export const listOf = (items: Schema): Schema => ({ type: 'array', items });

/** A map that has no keys but these. */
export function mapOf(keys: Readonly<Record<string, Schema>>, required: readonly string[] = []): Schema {
  return { type: 'object', properties: keys, additionalProperties: false, required };
}

/** YAML reads a key with nothing but comments under it as null. */
export const orEmpty = (schema: Schema): Schema => ({ ...schema, type: [schema.type, 'null'] });
