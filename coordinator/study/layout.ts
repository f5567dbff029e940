/**
 * The keys of a study file, with their bounds and defaults, in the terms of JSON Schema. The readers take their rules
 * from here, and so does the schema that editors get.
 */
import { FIRST_LOOK } from '../planners/optimize/laboratory.ts';
import { METHODS } from './sample-design.ts';

export interface NumberRule {
  readonly type: 'number' | 'integer';
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: number;
  readonly exclusiveMaximum?: number;
}

const number = (description: string, bounds: Omit<NumberRule, 'type'> = {}) =>
  ({ description, type: 'number', ...bounds }) as const;

const whole = (description: string, minimum: number, maximum: number) =>
  ({ description, type: 'integer', minimum, maximum }) as const;

const MOST_REPLICATIONS = 100_000_000;

export const STUDY = {
  scenario: { description: 'A built-in scenario, the path of your own, or an external command.' },
  seed: { ...whole('Decides every random number.', 0, Number.MAX_SAFE_INTEGER), default: 1 },
  params: { description: "Fixed values. The rest take the scenario's defaults." },
  sweep: { description: 'Values for each parameter. Every combination is a point.' },
  points: { description: 'Rows of values that move together, crossed with sweep.' },
  exclude: { description: 'Drops each point that has all the values of an entry.' },
  sample: { description: 'A Latin hypercube or Sobol design, crossed with the rest.' },
  replications: whole('How many to run at each point, or a precision to run to.', 1, MOST_REPLICATIONS),
  confidence: { ...number('The level of every interval.', { minimum: 0.5, maximum: 0.999999 }), default: 0.95 },
  intervalMethod: { description: "t gives Student's interval throughout.", enum: ['auto', 't'], default: 'auto' },
  timeout: number('Seconds for one replication.', { exclusiveMinimum: 0 }),
  compare: { description: 'Paired comparisons. By default by policy, against its first value.' },
  robustness: { description: 'How far a parameter can be pushed.' },
  optimize: { description: 'A search for the best design at each point.' },
} as const;

export const COMMAND = {
  command: { description: 'The program and its arguments, as a list.' },
  metrics: { description: 'The metrics that it gives. The first is the headline.' },
  params: { description: 'Its parameters, each with a default or as { type, default }.' },
  files: { description: 'The files that it needs, which travel to the workers. "!name" leaves one out.' },
  env: { description: 'Environment variables to set for it.' },
  maxSeed: whole('The largest seed that it takes. Seeds then start from 1.', 2, Number.MAX_SAFE_INTEGER),
  version: { description: 'Stored results are used again while this stays the same.' },
  deterministic: { description: 'False for a model that cannot repeat.', type: 'boolean' },
  name: { description: 'For messages and the report.' },
} as const;

export const TYPED_PARAMETER = {
  type: { description: 'The kind of value.', enum: ['integer', 'number', 'text', 'boolean', 'file'] },
  default: { description: 'Without one, the study must give a value.' },
} as const;

export const SAMPLED_RANGE = {
  from: number('The first value.'),
  to: number('The last value.'),
  scale: { description: 'How the values are spaced.', enum: ['linear', 'log'], default: 'linear' },
} as const;

export const RANGE = {
  from: SAMPLED_RANGE.from,
  to: SAMPLED_RANGE.to,
  step: number('The distance between values.'),
  count: whole('The number of values, in place of step.', 2, Number.MAX_SAFE_INTEGER),
  scale: SAMPLED_RANGE.scale,
} as const;

export const SAMPLE = {
  method: { description: 'The design.', enum: METHODS, default: 'lhs' },
  // Every row is written out in run.json.
  count: whole('The number of rows.', 2, 65_536),
  ranges: { description: 'The parameters to sample.' },
} as const;

export const PRECISION = {
  precision: {
    ...number('The half-width to reach, as a share of the mean.', { minimum: 0, exclusiveMaximum: 1 }),
    default: 0.01,
  },
  absolute: { ...number("A half-width that is narrow enough, in the metric's unit.", { minimum: 0 }), default: 0 },
  min: whole('The fewest replications.', 2, MOST_REPLICATIONS),
  max: { ...whole('The most replications.', 2, MOST_REPLICATIONS), default: 100_000 },
  metrics: { description: 'The metrics that must reach it. By default the headline.' },
} as const;

export const LONGEST_RACE: NumberRule = { ...PRECISION.max, minimum: FIRST_LOOK.count };

export const COMPARE = {
  by: { description: 'A parameter that varies.' },
  baseline: { description: 'The value that the others are compared with.' },
} as const;

export const ROBUSTNESS = {
  along: { description: 'A parameter that is swept over numbers.' },
  nominal: number("The value that the others are measured against. By default the parameter's own default."),
  tolerance: { ...number('The relative worsening that is allowed.', { minimum: 0 }), default: 0.2 },
} as const;

export const OPTIMIZE = {
  minimize: { description: 'The metric to make small.' },
  maximize: { description: 'The metric to make large.' },
  over: { description: 'The values that the search chooses from.' },
  subjectTo: { description: 'Bounds on metrics.' },
  budget: { ...whole('The most designs to try.', 1, 10_000), default: 200 },
} as const;

export const CONSTRAINT = {
  atMost: number('The upper bound.'),
  atLeast: number('The lower bound.'),
  probability: number('The share of replications that must keep to the bounds. Without it they bind the mean.', {
    minimum: 0.5,
    maximum: 0.9999,
  }),
} as const;
