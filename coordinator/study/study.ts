import * as z from 'zod';
import { hashSchema } from '../../workers/shard.ts';

const valuesSchema = z.record(z.string(), z.unknown());

/** Parameter values by name. They are plain data, and a file parameter's value is the file's label. */
export type Values = z.infer<typeof valuesSchema>;

const axesSchema = z.array(z.object({ name: z.string(), values: z.array(z.unknown()) }));

const gridSchema = z.object({
  params: valuesSchema,
  sweep: axesSchema,
  /** Holds one empty row if the study has no `points`. */
  points: z.array(valuesSchema),
  exclude: z.array(z.record(z.string(), z.array(z.unknown()))),
  /** The parameters that were sampled. Their values are in `points`, crossed with the study's own rows. */
  sample: z.object({ method: z.enum(['lhs', 'sobol']), names: z.array(z.string()) }).optional(),
});

const precisionSchema = z.object({
  precision: z.number(),
  absolute: z.number(),
  min: z.int().positive(),
  max: z.int().positive(),
  metrics: z.array(z.string()).readonly(),
});

const optimizeSchema = z.object({
  direction: z.enum(['minimize', 'maximize']),
  objective: z.string(),
  constraints: z.array(
    z.object({
      metric: z.string(),
      atMost: z.number().optional(),
      atLeast: z.number().optional(),
      probability: z.number().optional(),
    }),
  ),
  over: axesSchema,
  budget: z.int().positive(),
  /** The most replications that a design is raced on. */
  longestRace: z.int().positive(),
  /** For each point of the study, a design that the scenario accepts, as an index into each axis of `over`. */
  starts: z.array(z.array(z.int()).readonly()),
});

/** A study with its ranges written out, its defaults filled in and no paths left. `run.json` holds it. */
export const studySchema = gridSchema.extend({
  name: z.string(),
  seed: z.int(),
  replications: z.union([z.int().positive(), precisionSchema]),
  /** True if the study leaves the count to Croupier. A point may then get more than `replications`. */
  countIsDefault: z.boolean().optional(),
  optimize: optimizeSchema.optional(),
  confidence: z.number(),
  intervalMethod: z.enum(['auto', 't']),
  /** In seconds, for one replication. */
  timeout: z.number().positive().optional(),
  compare: z.object({ by: z.string(), baseline: z.unknown() }).nullable(),
  robustness: z.object({ along: z.string(), nominal: z.number(), tolerance: z.number() }).optional(),
  /** For each file parameter, the hash of what was read from the file with each label; likewise for users' policies. */
  files: z.record(z.string(), z.record(z.string(), hashSchema)),
});

export type Grid = z.infer<typeof gridSchema>;
export type Optimize = z.infer<typeof optimizeSchema>;
export type Study = z.infer<typeof studySchema>;
