/** Finds the points of two runs that are the same experiment, whatever the code was. */
import { groupBy } from '../../support/collections.ts';
import { shownCell } from '../results/point-names.ts';
import type { Cell } from '../results/study-description.ts';
import type { ComparedRun } from './compared-run.ts';

export interface Matching {
  /** Indexes into the two runs' points. */
  readonly pairs: readonly (readonly [number, number])[];
  readonly vanished: readonly number[];
  readonly added: readonly number[];
}

/** Of a search, only the design that it chose stands for a point of the study. */
export const answersOf = ({ study }: ComparedRun): number[] =>
  study.optimization?.searches.map(({ chosen }) => chosen) ?? [...study.points.keys()];

/** The names that a run's points are told apart by. What a search chose is part of its answer. */
function axesOf({ study }: ComparedRun): string[] {
  return study.axes.filter((_, axis) => !study.optimization?.over.includes(axis)).map(({ name }) => name);
}

export function settingsOf(compared: ComparedRun, point: number): Record<string, Cell> {
  const { axes, points } = compared.study;
  const names = axesOf(compared);
  return Object.fromEntries(
    axes.flatMap(({ name }, axis) => (names.includes(name) ? [[name, points[point].values[axis]]] : [])),
  );
}

export const placeIn = (settings: Record<string, Cell>): string =>
  Object.entries(settings)
    .map(([name, value]) => `${name} = ${shownCell(value)}`)
    .join(', ');

/** Points match if they agree on every parameter that both runs have and either varies. */
export function matchPoints(before: ComparedRun, after: ComparedRun): Matching {
  const has = (compared: ComparedRun, name: string): boolean =>
    Object.hasOwn(compared.fixed, name) || axesOf(compared).includes(name);
  const names = [...new Set([...axesOf(before), ...axesOf(after)])].filter(
    (name) => has(before, name) && has(after, name),
  );
  const [olds, news] = [before, after].map((compared) => {
    const { axes, points } = compared.study;
    const places = names.map((name) => axes.findIndex((axis) => axis.name === name));
    return groupBy(answersOf(compared), (point) =>
      JSON.stringify(
        names.map((name, at) => (places[at] < 0 ? compared.fixed[name] : points[point].values[places[at]])),
      ),
    );
  });
  const pairs = [...olds].flatMap(([key, old]) => {
    const fresh = news.get(key) ?? [];
    // An axis that only one run has gives several points one partner. If both have such an axis, nothing says which go together.
    if (old.length > 1 && fresh.length > 1) return [];
    return old.flatMap((one) => fresh.map((other): [number, number] => [one, other]));
  });
  const unmatched = (compared: ComparedRun, side: number): number[] => {
    const matched = new Set(pairs.map((pair) => pair[side]));
    return answersOf(compared).filter((point) => !matched.has(point));
  };
  return { pairs, vanished: unmatched(before, 0), added: unmatched(after, 1) };
}

/** What differs between two runs besides their axes, as phrases. */
export function changesBetween(before: ComparedRun, after: ComparedRun): string[] {
  const differing = <Value>(
    old: Record<string, Value>,
    fresh: Record<string, Value>,
    show: (value: Value) => string,
  ): string[] =>
    Object.keys(old)
      .filter((name) => Object.hasOwn(fresh, name) && old[name] !== fresh[name])
      .map((name) => `${name} (${show(old[name])} to ${show(fresh[name])})`);
  const only = (one: ComparedRun, other: ComparedRun): string[] =>
    Object.keys(one.fixed).filter(
      (name) => !Object.hasOwn(other.fixed, name) && !other.study.axes.some((axis) => axis.name === name),
    );
  // The candidate's declaration decides how a metric is tested, and whether it is.
  const declared = ({ study }: ComparedRun): Record<string, string> =>
    Object.fromEntries(
      study.metrics.flatMap(({ name, better, unit }) => [
        [`the direction of ${name}`, better ?? 'none'],
        [`the unit of ${name}`, unit ?? 'none'],
      ]),
    );
  return [
    ...differing(declared(before), declared(after), String),
    ...differing(before.circumstances, after.circumstances, String),
    ...differing(before.fixed, after.fixed, shownCell),
    ...only(before, after).map((name) => `${name} (gone)`),
    ...only(after, before).map((name) => `${name} (new, ${shownCell(after.fixed[name])})`),
  ];
}
