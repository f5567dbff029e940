/** The JSON Schema (draft 7) that editors check a study against. It knows the spellings that the docs use. */
import * as z from 'zod';
import type { LoadedScenario } from '../scenario/loaded.ts';
import {
  COMMAND,
  COMPARE,
  CONSTRAINT,
  OPTIMIZE,
  PRECISION,
  RANGE,
  ROBUSTNESS,
  SAMPLE,
  SAMPLED_RANGE,
  STUDY,
  TYPED_PARAMETER,
} from './layout.ts';

type Schema = Readonly<Record<string, unknown>>;

const OWN_FILE = { type: 'string', pattern: '\\.[cm]?[jt]s$' };

const ref = (name: string): Schema => ({ $ref: `#/definitions/${name}` });
const listOf = (items: Schema): Schema => ({ type: 'array', items });
const oneOrMore = (items: Schema): Schema => ({ anyOf: [items, listOf(items)] });
const mapOf = (names: readonly string[], schemaOf: (name: string) => Schema): Schema =>
  Object.fromEntries(names.map((name) => [name, schemaOf(name)]));

/** A map with these keys alone. `more` adds to the rule of a key. */
function closed(
  keys: Readonly<Record<string, Schema>>,
  more: Record<string, Schema> = {},
  required: string[] = [],
): Schema {
  const properties = mapOf(Object.keys(keys), (key) => ({ ...keys[key], ...more[key] }));
  return { type: 'object', properties, additionalProperties: false, required };
}

/** A section with nothing but comments in it is null. */
const section = (schema: Schema): Schema => ({ ...schema, type: [schema.type, 'null'] });

/** The places where a study gives values to parameters, with the schema that `at` makes for each. */
function valueMaps(at: (shape: 'one' | 'axis' | 'any' | 'sampled') => Schema): Schema {
  return {
    params: at('one'),
    sweep: at('axis'),
    points: { items: at('one') },
    exclude: { items: at('any') },
    sample: { properties: { ranges: at('sampled') } },
    optimize: { properties: { over: at('axis') } },
  };
}

/** A user's policy may bring parameters that the scenario does not know. */
function namesOwnPolicy(parameter: string): Schema[] {
  const having = (key: string, schema: Schema): Schema => ({
    type: 'object',
    required: [key],
    properties: { [key]: schema },
  });
  const map = having(parameter, { anyOf: [OWN_FILE, { type: 'array', contains: OWN_FILE }] });
  return [
    having('params', map),
    having('sweep', map),
    having('points', { type: 'array', contains: map }),
    having('optimize', having('over', map)),
  ];
}

function valuesOf({ definition, parameters }: LoadedScenario): Record<string, Schema> {
  const { properties = {} } = z.toJSONSchema(definition.params, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
  });
  const entries = parameters.map(({ name, policyKind }) => {
    const { unit, title, description, ...value } = properties[name] as Schema;
    return [`${definition.name}.${name}`, policyKind ? { anyOf: [value, OWN_FILE] } : value];
  });
  return Object.fromEntries(entries);
}

function rulesFor({ definition: { name: scenario }, parameters, metrics }: LoadedScenario): Schema {
  const names = parameters.map(({ name }) => name);
  const metric = { enum: metrics.map(({ name }) => name) };
  const values = valueMaps((shape) => {
    const entries = parameters.map(({ name, description, unit }) => {
      const one = ref(`${scenario}.${name}`);
      const forms = { one: [one], any: [one, listOf(one)], axis: [one, listOf(one), ref('range')], sampled: [{}] };
      return [name, { description: `${description ?? name}${unit ? ` (${unit})` : ''}`, anyOf: forms[shape] }];
    });
    return { properties: Object.fromEntries(entries) };
  });
  const known = { enum: names };
  return {
    allOf: [
      { properties: values },
      {
        properties: {
          replications: { properties: { metrics: oneOrMore(metric) } },
          optimize: {
            properties: {
              minimize: metric,
              maximize: metric,
              subjectTo: { propertyNames: metric, properties: mapOf(metric.enum, () => ref('constraint')) },
            },
          },
        },
      },
      {
        if: {
          anyOf: [
            false,
            ...parameters.filter(({ policyKind }) => policyKind).flatMap(({ name }) => namesOwnPolicy(name)),
          ],
        },
        else: {
          properties: {
            ...valueMaps(() => ({ propertyNames: known })),
            compare: { properties: { by: known } },
            robustness: { properties: { along: known } },
          },
        },
      },
    ],
  };
}

function commandSchema(): Schema {
  // Any other map is a parameter's default.
  const parameter = {
    if: {
      type: 'object',
      required: ['type', 'default'],
      anyOf: [{ maxProperties: 2 }, { properties: { type: TYPED_PARAMETER.type } }],
    },
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
    then: closed(TYPED_PARAMETER),
  };
  const variable = { anyOf: ['string', 'number', 'boolean'].map((type) => ({ type })) };
  const more = {
    params: section({ type: 'object', additionalProperties: parameter }),
    env: section({ type: 'object', additionalProperties: variable }),
  };
  return closed(COMMAND, more, ['command', 'metrics']);
}

export function studyJsonSchema(builtIn: readonly LoadedScenario[]): Schema {
  const map = section({ type: 'object' });
  const rows = section(listOf({ type: 'object' }));
  const study = closed(
    {
      ...STUDY,
      replications: { description: STUDY.replications.description, anyOf: [STUDY.replications, closed(PRECISION)] },
    },
    {
      scenario: {
        anyOf: [{ enum: builtIn.map(({ definition }) => definition.name) }, OWN_FILE, commandSchema()],
      },
      params: map,
      sweep: map,
      points: rows,
      exclude: rows,
      sample: section(
        closed(
          SAMPLE,
          { ranges: { type: 'object', additionalProperties: closed(SAMPLED_RANGE, {}, ['from', 'to']) } },
          ['count', 'ranges'],
        ),
      ),
      compare: section(closed(COMPARE)),
      robustness: section(closed(ROBUSTNESS, {}, ['along'])),
      optimize: section(
        closed(OPTIMIZE, { over: { type: 'object' }, subjectTo: { ...map, additionalProperties: ref('constraint') } }, [
          'over',
        ]),
      ),
    },
    ['scenario'],
  );
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Croupier study',
    ...study,
    allOf: builtIn.map((scenario) => ({
      if: { required: ['scenario'], properties: { scenario: { const: scenario.definition.name } } },
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
      then: rulesFor(scenario),
    })),
    definitions: Object.assign(
      { range: closed(RANGE, {}, ['from', 'to']), constraint: closed(CONSTRAINT) },
      ...builtIn.map(valuesOf),
    ),
  };
}
