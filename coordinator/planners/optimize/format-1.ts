/**
 * Format 1 did not store what a search decided. Its finalists are read off the log, as the designs that have rows of a
 * confirmation. The numbers here are those of format 1, and must not follow the planner's.
 */

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { EstimatedPoint } from '../../../analysis/results/summary.ts';
import { groupBy } from '../../../support/collections.ts';
import { canonicalJson } from '../../../support/plain-data.ts';
import type { Point, Refusal } from '../../points/point-table.ts';
import type { LogIndex } from '../../store/log-index.ts';
import { type ResultReader, readPoint } from '../../store/result-reader.ts';
import { axisNames, sameValue, type Values } from '../../study/grid.ts';
import { conclude, finalistsOf, UNCONFIRMED } from './confirm.ts';
import { type SearchDecision, searchDecision } from './decisions.ts';
import {
  type Choice,
  combinationsOf,
  countOfDesigns,
  type Design,
  everyChoice,
  type SearchContext,
  valuesAt,
} from './designs.ts';
import { measureAt } from './evaluator.ts';
import { isSmooth, Scorer } from './score.ts';

const FIRST_LOOK = 10;
const FIRST_CONFIRMING = 2 ** 30;

/** For each point of the study, the designs that a random search put to the scenario, in the order of the log. */
function readLoggedChoices(context: SearchContext, index: LogIndex, own: readonly Point[]): Choice[][] {
  const { study, section, points } = context;
  const { over } = section;
  const names = axisNames(study);
  const placeOf = (params: Values): string => canonicalJson(names.map((name) => params[name]));
  const tracksAt = groupBy([...own.keys()], (track) => placeOf(own[track].params));
  const choices = own.map((): Choice[] => []);
  for (const [request, point] of index.points) {
    const { params } = readPoint(index, point);
    // The parameters narrow the choice, and the request settles it. A file, for one, is not among the parameters.
    const possible = over.map(({ name, values }) => {
      const alike = [...values.keys()].filter((at) => sameValue(values[at], params[name]));
      return alike.length > 0 ? alike : [...values.keys()];
    });
    const candidates = combinationsOf(possible);
    for (const track of tracksAt.get(placeOf(params)) ?? [])
      choices[track].push(
        ...candidates.filter((choice) => points.request({ track, chosen: valuesAt(over, choice) }) === request),
      );
  }
  return choices;
}

export function readFormat1Searches(context: SearchContext, results: ResultReader, index: LogIndex): SearchDecision[] {
  const { section: optimize, settings, points } = context;
  const { over, budget, constraints, longestRace, starts } = optimize;
  // Format 1 took every quantile from the normal law.
  const scorer = new Scorer(optimize, settings, Infinity);
  const forShares = constraints.flatMap(({ probability: p }) => (p ? Math.max(1000, Math.round(50 / (1 - p))) : []));
  const confirmation = {
    from: FIRST_CONFIRMING,
    count: Math.max(isSmooth(optimize, settings.metrics) ? 100 : 1000, ...forShares),
  };
  const own = starts.map((choice, track) => points.require(track, valuesAt(over, choice)));
  const logged = countOfDesigns(over) > budget ? readLoggedChoices(context, index, own) : undefined;
  // The points in the table that the run wrote, if that is still there.
  const summary = join(dirname(index.path), 'summary.csv');
  const listed = new Set(existsSync(summary) ? readFileSync(summary, 'utf8').match(/^p\w+/gm) : []);

  function raced(choice: Choice, point: Point): Design {
    let count = FIRST_LOOK;
    const next = (): number => Math.min(longestRace, 2 * count);
    while (count < longestRace && results.holds(point.key, { from: 0, count: next() })) count = next();
    const latest = measureAt(results, { point, from: 0, count }, settings);
    return { choice, point, first: latest, latest };
  }

  /** A directory may also hold the finalists of earlier searches. The table tells which are this one's, and else the rows do. */
  function finalistsAmong(designs: readonly Design[]): Design[] {
    const confirmed = designs.filter(
      ({ point: { key } }) =>
        index.sliceNumbersOf(key, confirmation).length > 0 || results.sample(key, confirmation).abandoned.size > 0,
    );
    const inTable = confirmed.filter(({ point }) => listed.has(point.id));
    const candidates = inTable.length > 0 ? inTable : confirmed;
    return candidates.length === 0 ? [] : finalistsOf(scorer.best(candidates), candidates, scorer);
  }

  return own.map((start, track) => {
    const found = (logged?.[track] ?? everyChoice(over)).map((choice) => ({
      choice,
      point: points.at(track, valuesAt(over, choice)),
    }));
    const looked = found.flatMap(({ choice, point }) =>
      point && 'key' in point && results.holds(point.key, { from: 0, count: FIRST_LOOK }) ? raced(choice, point) : [],
    );
    const finalists = finalistsAmong(looked);
    const others = new Set(looked.filter((design) => !finalists.includes(design)).slice(0, budget - finalists.length));
    const designs = looked.filter((design) => others.has(design) || finalists.includes(design));
    // A refusal's record has no parameters, so a random search can claim one only if it is the study's only search.
    const refusals = logged
      ? [...(own.length === 1 ? index.refusals.values() : [])]
      : found.flatMap(({ point }): Refusal[] => (point && 'refused' in point ? [point] : []));
    const finished =
      finalists.length > 0 &&
      finalists.length === finalistsOf(finalists[0], designs, scorer).length &&
      finalists.every(({ point }) => results.holds(point.key, confirmation));
    const measure = ({ point }: Design): EstimatedPoint => measureAt(results, { point, ...confirmation }, settings);
    const confirm = (design: Design): Design => ({ ...design, latest: measure(design) });
    const conclusion = finished
      ? conclude(designs, finalists.map(confirm), scorer, optimize)
      : { ...UNCONFIRMED, finalists: finalists.length > 0 ? finalists : [{ choice: starts[track], point: start }] };
    return searchDecision({ ...conclusion, designs, refusals, confirmation }, scorer);
  });
}
