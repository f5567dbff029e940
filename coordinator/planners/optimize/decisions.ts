/** What a search decided, as run.json stores it. */
import * as z from 'zod';
import type { Refusal } from '../../points/point-table.ts';
import type { Span } from '../../store/range-set.ts';
import type { Conclusion } from './confirm.ts';
import type { Design } from './evaluator.ts';
import type { RaceDoubts } from './race.ts';
import type { Scorer } from './score.ts';

/** A design, as an index into the values of each searched parameter. */
const choiceSchema = z.array(z.int().nonnegative()).readonly();
const indexesSchema = z.array(z.int().nonnegative()).readonly();

const searchSchema = z.object({
  /** The reported design comes first. */
  finalists: z.array(choiceSchema).min(1),
  /** The replications that the finalists are judged on. */
  confirmation: z.object({ from: z.int().nonnegative(), count: z.int().positive() }),
  /** Null if the search could not be finished. */
  feasible: z.boolean().nullable(),
  /** As the search saw them, on few replications. That is good for a picture, and for no table. */
  tried: z.array(
    z.object({
      choice: choiceSchema,
      /** Null if the design failed or is unstable. */
      objective: z.number().nullable(),
      /** What was set against the first constraint's bound: the mean, or a quantile where there is a probability. */
      constrained: z.number().nullable(),
      looksFeasible: z.boolean(),
    }),
  ),
  refused: z.object({ count: z.int().positive(), reason: z.string() }).optional(),
  /** These two are indexes of searched parameters. */
  idle: indexesSchema,
  seeminglyIdle: indexesSchema,
  /** What the race left open. */
  shortRace: z.object({ had: z.int().positive(), needs: z.number() }).optional(),
  rivals: z.int().positive().optional(),
});

/** One search for each point of the study. */
export const searchesSchema = z.object({ searches: z.array(searchSchema) });

export type SearchDecision = z.infer<typeof searchSchema>;

/** How far the search at one point of the study has come. */
export interface SearchState extends Conclusion, RaceDoubts {
  readonly designs: readonly Design[];
  readonly refusals: readonly Refusal[];
  readonly confirmation: Span;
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

export function searchDecision(state: SearchState, scorer: Scorer): SearchDecision {
  const { designs, refusals, finalists, confirmation, feasible, idle, seeminglyIdle, shortRace, rivals } = state;
  return {
    finalists: finalists.map(({ choice }) => choice),
    confirmation,
    feasible,
    tried: designs.map((design) => triedDesign(design, scorer)),
    refused: refusals.length === 0 ? undefined : { count: refusals.length, reason: refusals[0].refused },
    idle,
    seeminglyIdle,
    shortRace,
    rivals,
  };
}
