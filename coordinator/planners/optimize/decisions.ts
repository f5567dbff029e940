/** What a search decided, as run.json stores it. */
import * as z from 'zod';
import type { Refusal } from '../../points/point-table.ts';
import type { Candidate, Design } from './designs.ts';
import type { Scorer } from './score.ts';

const indexesSchema = z.array(z.int().nonnegative()).readonly();

const searchSchema = z.object({
  /** Each is a `Choice`. The reported design comes first. */
  finalists: z.array(indexesSchema).min(1),
  /** The replications that the finalists are judged on. */
  confirmation: z.object({ from: z.int().nonnegative(), count: z.int().positive() }),
  /** Null until the confirmation has run. */
  feasible: z.boolean().nullable(),
  /** As the search saw them, on few replications. That is good for a picture, and for no table. */
  tried: z.array(
    z.object({
      choice: indexesSchema,
      /** Null if the design failed or is unstable. */
      objective: z.number().nullable(),
      /** What was set against the first constraint's bound: the mean, or a quantile where there is a probability. */
      constrained: z.number().nullable(),
      looksFeasible: z.boolean(),
    }),
  ),
  refused: z.object({ count: z.int().positive(), reason: z.string() }).optional(),
  /** The axes of `over` that changed no result, although every value was tried at the design to report. */
  idle: indexesSchema,
  /** The others that changed no result. */
  seeminglyIdle: indexesSchema,
  /** A race that had too few replications for its choice to be trusted. `needs` is the largest double if no count is enough. */
  shortRace: z.object({ had: z.int().positive(), needs: z.number() }).optional(),
  /** How many designs, at the race's last size, might still have beaten the winner by over 1%. */
  rivals: z.int().positive().optional(),
});

/** One search for each point of the study. */
export const searchesSchema = z.object({ searches: z.array(searchSchema) });

export type SearchDecision = z.infer<typeof searchSchema>;

/** How far the search at one point of the study has come. */
export interface SearchState extends Omit<SearchDecision, 'finalists' | 'tried' | 'refused'> {
  /** The one to report comes first. Until the race is over, a design that the scenario accepts stands in for them. */
  readonly finalists: readonly Candidate[];
  readonly designs: readonly Design[];
  readonly refusals: readonly Refusal[];
}

/** JSON has no infinite number. */
const finite = (value: number | null | undefined): number | null => (Number.isFinite(value) ? (value as number) : null);

function triedDesign({ choice, latest }: Design, scorer: Scorer): SearchDecision['tried'][number] {
  const usable = scorer.isUsable(latest);
  const [first] = scorer.goal.constraints;
  const reach = usable && first !== undefined ? scorer.reach(latest, first) : undefined;
  return {
    choice,
    objective: usable ? finite(latest.estimates[scorer.objective]?.mean) : null,
    constrained: finite(first?.atMost === undefined ? reach?.low : reach?.high),
    looksFeasible: scorer.score(latest).violation === 0,
  };
}

export function searchDecision(
  { finalists, designs, refusals, ...outcome }: SearchState,
  scorer: Scorer,
): SearchDecision {
  // The schema leaves out whatever else the state holds, and puts the members in order.
  return searchSchema.parse({
    ...outcome,
    finalists: finalists.map(({ choice }) => choice),
    tried: designs.map((design) => triedDesign(design, scorer)),
    refused: refusals.length === 0 ? undefined : { count: refusals.length, reason: refusals[0].refused },
  });
}
