/** What the planner decided in a finished run. `run.json` holds it, so that no later rule can change a stored answer. */
import * as z from 'zod';

/** A design, as an index into the values of each searched parameter. */
const choiceSchema = z.array(z.int().nonnegative()).readonly();
const axesSchema = z.array(z.int().nonnegative()).readonly();

const searchSchema = z.object({
  /** The reported design comes first. */
  finalists: z.array(choiceSchema).min(1),
  /** The replications that the finalists are judged on. */
  confirmation: z.object({ from: z.int().nonnegative(), count: z.int().positive() }),
  /** Null if the search could not be finished. */
  feasible: z.boolean().nullable(),
  tried: z.array(
    z.object({
      choice: choiceSchema,
      objective: z.number().nullable(),
      constrained: z.number().nullable(),
      looksFeasible: z.boolean(),
    }),
  ),
  refused: z.object({ count: z.int().positive(), reason: z.string() }).optional(),
  /** These two are indexes of searched parameters. */
  idle: axesSchema,
  seeminglyIdle: axesSchema,
  /** What the race left open. */
  shortRace: z.object({ had: z.int().positive(), needs: z.number() }).optional(),
  rivals: z.int().positive().optional(),
});

export const decisionsSchema = z.union([
  /** The number of replications at each point of the study, or one number for all. */
  z.object({ counts: z.union([z.int().positive(), z.array(z.int().positive())]) }),
  /** One for each point of the study. */
  z.object({ searches: z.array(searchSchema) }),
]);

export type SearchDecision = z.infer<typeof searchSchema>;
export type Decisions = z.infer<typeof decisionsSchema>;
