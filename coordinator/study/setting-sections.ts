/** The sections that hold a single number or word. */
import * as z from 'zod';
import { number, whole } from '../entries/schema.ts';
import { defineSection } from './section.ts';

const SEED = { ...whole('Decides every random number.', 0, Number.MAX_SAFE_INTEGER), default: 1 };

export const seedSection = defineSection({
  key: 'seed',
  schema: SEED,
  stored: z.int(),
  read: (entry) => entry?.within(SEED) ?? SEED.default,
});

const CONFIDENCE = { ...number('The level of every interval.', { minimum: 0.5, maximum: 0.999999 }), default: 0.95 };

export const confidenceSection = defineSection({
  key: 'confidence',
  schema: CONFIDENCE,
  stored: z.number(),
  read: (entry) => entry?.within(CONFIDENCE, 'a share from 0.5 to 0.999999, such as 0.95') ?? CONFIDENCE.default,
});

const METHOD = { description: "t gives Student's interval throughout.", enum: ['auto', 't'], default: 'auto' } as const;

export const intervalMethodSection = defineSection({
  key: 'intervalMethod',
  schema: METHOD,
  stored: z.enum(METHOD.enum),
  read: (entry) => entry?.choice(METHOD.enum, 'intervalMethod') ?? METHOD.default,
});

const TIMEOUT = number('Seconds for one replication.', { exclusiveMinimum: 0 });

export const timeoutSection = defineSection({
  key: 'timeout',
  schema: TIMEOUT,
  stored: z.number().positive().optional(),
  read: (entry) => entry?.within(TIMEOUT, 'a number of seconds above 0, such as 600'),
});
