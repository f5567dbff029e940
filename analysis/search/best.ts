/** What the searches of `optimize` found. Every number is the chosen finalist's, from its confirmation alone. */

import { counted, listed, percent, wholeNumber } from '../../support/wording.ts';
import { type Digest, estimateCells, estimateHeader, numeric, text } from '../report/digest.ts';
import type { Analysis } from '../results/analyse.ts';
import type { Cell, Constraint, Goal, Outline, Search } from '../results/outline.ts';
import { placeOf, shownCell } from '../results/point-names.ts';
import { constraintShare } from './constraint-share.ts';

/** The axes that tell the searches apart. */
export const givenAxes = ({ axes, optimization }: Outline): number[] =>
  [...axes.keys()].filter((axis) => !optimization?.over.includes(axis));

/** The order of the columns: what was given, then what was searched over. */
export const bestAxes = (outline: Outline): number[] => [...givenAxes(outline), ...(outline.optimization?.over ?? [])];

/** The chosen design's values on `bestAxes`, with no choice claimed along an idle one. */
export const choiceOf = (outline: Outline, { chosen, idle }: Search): Cell[] =>
  bestAxes(outline).map((axis) => (idle.includes(axis) ? null : outline.points[chosen].values[axis]));

/** The indexes of the objective and of each other constrained metric. */
export function goalMetrics({ metrics, optimization }: Outline): number[] {
  const names = optimization ? [optimization.objective, ...optimization.constraints.map(({ metric }) => metric)] : [];
  return [...new Set(names)].map((name) => metrics.findIndex((metric) => metric.name === name));
}

function constraintPhrase({ metric, atMost, atLeast, probability }: Constraint): string {
  const bounds = [atLeast !== undefined && `at least ${atLeast}`, atMost !== undefined && `at most ${atMost}`];
  const phrase = `${metric} ${bounds.filter(Boolean).join(' and ')}`;
  return probability === undefined ? `mean ${phrase}` : `${phrase} in ${percent(probability)} of replications`;
}

/** 'The design with the lowest mean cost, subject to runTime at most 900 in 95% of replications'. */
export function goalPhrase({ direction, objective, constraints }: Goal): string {
  const limits = constraints.length > 0 ? `, subject to ${listed(constraints.map(constraintPhrase), Infinity)}` : '';
  return `The design with the ${direction === 'minimize' ? 'lowest' : 'highest'} mean ${objective}${limits}`;
}

function shareCells(analysis: Analysis, point: number, constraint: Constraint | undefined): string[] {
  const found = constraint && constraintShare(analysis, point, constraint);
  if (found === undefined) return ['', ''];
  const digits = Math.max(1, String(found.n - 1).length - 2);
  // Rounded down, so that a share never seems to reach a probability that it misses.
  const shown = (share: number): string =>
    `${(Math.floor(share * 10 ** (digits + 2) + 1e-6) / 10 ** digits).toFixed(digits)}%`;
  return [shown(found.share), shown(found.lowerBound)];
}

/** `most` and `more` count searches. */
export function bestDigest(analysis: Analysis, most: number): Digest {
  const { outline, results } = analysis;
  const searches = outline.optimization?.searches ?? [];
  const axes = bestAxes(outline);
  const chances = outline.optimization?.constraints.filter(({ probability }) => probability !== undefined) ?? [];
  const chanceOf = (metric: number): Constraint | undefined =>
    chances.find((constraint) => constraint.metric === outline.metrics[metric].name);
  const rows = searches.slice(0, most).flatMap((search) => {
    const { feasible, chosen, tried, idle } = search;
    const subject = [
      ...axes.map((axis) => (idle.includes(axis) ? 'any' : shownCell(outline.points[chosen].values[axis]))),
      feasible === null ? 'not yet known' : feasible ? 'yes' : 'no',
      wholeNumber(tried.length),
    ];
    return goalMetrics(outline).map((metric, at) => [
      ...subject.map((cell) => (at === 0 ? cell : '')),
      outline.metrics[metric].name,
      ...estimateCells(results[chosen], metric),
      ...(chances.length > 0 ? shareCells(analysis, chosen, chanceOf(metric)) : []),
    ]);
  });
  return {
    header: [
      ...axes.map((axis) => text(outline.axes[axis].name)),
      text('feasible'),
      numeric('tried'),
      text('metric'),
      ...estimateHeader(analysis),
      ...(chances.length > 0 ? [numeric('met in'), numeric('lower bound')] : []),
    ],
    rows,
    more: Math.max(0, searches.length - most),
  };
}

export function searchNotes({ outline }: Analysis): string[] {
  const { optimization, points, axes } = outline;
  if (optimization === undefined) return [];
  const note = (test: (search: Search) => boolean, sentence: (place: string, all: Search[]) => string): string[] => {
    const affected = optimization.searches.filter(test);
    if (affected.length === 0) return [];
    const example = placeOf(outline, points[affected[0].chosen], givenAxes(outline));
    const several = affected.length > 1 ? `${counted(affected.length, 'point')}, such as ` : '';
    return [sentence(example && ` at ${several}${example}`, affected)];
  };
  return [
    ...note(
      ({ feasible }) => feasible === null,
      (place) => `The search is not finished${place}, so the design shown may change. Run the study again.`,
    ),
    ...note(
      ({ feasible }) => feasible === false,
      (place) =>
        `No design was shown to be feasible${place}. The one shown came nearest, and is no recommendation. Loosen the constraints, or search over more.`,
    ),
    ...note(
      ({ rivals, shortRace, feasible }) => rivals !== undefined && shortRace === undefined && feasible === true,
      (place, [{ rivals = 0 }]) =>
        `The race ended${place} before it could rule out that ${counted(rivals, 'other design')} would do over 1% better. A larger replications: { max: N } races for longer.`,
    ),
    ...note(
      ({ refused }) => refused !== undefined,
      (place, all) => {
        const count = all.reduce((sum, { refused }) => sum + (refused?.count ?? 0), 0);
        return `The scenario refused ${counted(count, 'design')}${place}. The first: ${all[0].refused?.reason}`;
      },
    ),
    ...optimization.over.flatMap((axis) => [
      ...note(
        ({ idle }) => idle.includes(axis),
        (place) => `${axes[axis].name} changed no result${place}, so no choice is claimed along it.`,
      ),
      ...note(
        ({ seeminglyIdle }) => seeminglyIdle.includes(axis),
        (place) =>
          `${axes[axis].name} changed no result where the search varied it${place}. The value shown is the one that was confirmed, and others may do as well.`,
      ),
    ]),
  ];
}
