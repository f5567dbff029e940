/** The designs of an `optimize` block: one choice from each axis of `over`. */
import type { Axis, Values } from '../../study/grid.ts';

type Axes = readonly Axis[];

/** An index into each axis's values. */
export type Choice = readonly number[];

export interface Refusal {
  readonly refused: string;
}

/** What became of a design at one point of the study. Undefined if the scenario has not been asked yet. */
export type DesignBook<Point> = (track: number, choice: Choice) => Point | Refusal | undefined;

export const countOfDesigns = (over: Axes): number => over.reduce((count, { values }) => count * values.length, 1);

export const valuesAt = (over: Axes, choice: Choice): Values =>
  Object.fromEntries(over.map(({ name, values }, axis) => [name, values[choice[axis]]]));

/** Each axis lies evenly along one side of the unit cube. */
export const choiceAt = (over: Axes, place: readonly number[]): Choice =>
  over.map(({ values }, axis) => Math.min(values.length - 1, Math.floor(place[axis] * values.length)));

/** The first axis turns slowest. */
export function everyChoice(over: Axes): Choice[] {
  return over.reduce<Choice[]>(
    (choices, { values }) => choices.flatMap((choice) => values.map((_, index) => [...choice, index])),
    [[]],
  );
}
