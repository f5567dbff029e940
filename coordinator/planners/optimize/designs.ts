/** What a search is asked, and its designs: one choice from each axis of `over`. */
import * as z from 'zod';
import type { EstimatedPoint } from '../../../analysis/results/summary.ts';
import type { Point } from '../../points/point-table.ts';
import type { Span } from '../../store/range-set.ts';
import { axesSchema, type Values } from '../../study/grid.ts';
import type { PlannerContext } from '../planner.ts';

export const optimizeSchema = z.object({
  direction: z.enum(['minimize', 'maximize']),
  objective: z.string(),
  /** Each bounds a metric's mean or, with `probability`, its value in that share of the replications. */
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
  /**
   * For each point of the study, a design that the scenario accepts, as an index into each axis of `over`. The reader
   * leaves it empty, since the scenario has not yet been asked about any point.
   */
  starts: z.array(z.array(z.int()).readonly()),
});

export type Optimize = z.infer<typeof optimizeSchema>;

export type Goal = Pick<Optimize, 'direction' | 'objective' | 'constraints'>;
export type Constraint = Optimize['constraints'][number];
export type SearchContext = PlannerContext<Optimize>;

type Axes = Optimize['over'];

/** An index into each axis's values. */
export type Choice = readonly number[];

/** A design that the scenario accepts. */
export interface Candidate {
  readonly choice: Choice;
  readonly point: Point;
}

/** Every design is first scored on the same replications. */
export const FIRST_LOOK: Span = { from: 0, count: 10 };

/** A design that has been tried. */
export interface Design extends Candidate {
  /** On the first look's replications. */
  readonly first: EstimatedPoint;
  /** On the most replications that the search has given it. */
  latest: EstimatedPoint;
}

/** The names of the objective and of each other constrained metric. */
export function namesInGoal({ objective, constraints }: Goal): string[] {
  return [...new Set([objective, ...constraints.map(({ metric }) => metric)])];
}

export const countOfDesigns = (over: Axes): number => over.reduce((count, { values }) => count * values.length, 1);

export const valuesAt = (over: Axes, choice: Choice): Values =>
  Object.fromEntries(over.map(({ name, values }, axis) => [name, values[choice[axis]]]));

/** Each axis lies evenly along one side of the unit cube. */
export const choiceAt = (over: Axes, place: readonly number[]): Choice =>
  over.map(({ values }, axis) => Math.min(values.length - 1, Math.floor(place[axis] * values.length)));

/** Every way to take one index from each list. The first turns slowest. */
export const combinationsOf = (lists: readonly number[][]): Choice[] =>
  lists.reduce<Choice[]>((heads, list) => heads.flatMap((head) => list.map((index) => [...head, index])), [[]]);

export const everyChoice = (over: Axes): Choice[] => combinationsOf(over.map(({ values }) => [...values.keys()]));
