/** Describes a stored run to the analysis. */

import type { EstimatorSettings } from '../../analysis/results/estimator.ts';
import { cellOf, type DescribedPoint, type StudyDescription } from '../../analysis/results/study-description.ts';
import { distinctKeys } from '../../support/collections.ts';
import { canonicalJson } from '../../support/plain-data.ts';
import type { PlannerResult } from '../planners/planner.ts';
import { type Point, pointWarnings } from '../points/point-table.ts';
import type { LogIndex } from '../store/log-index.ts';
import { axisNames, defaultsOf } from '../study/grid.ts';
import { findingFor, type Manifest } from './manifest.ts';
import { plannerOf } from './planners.ts';

type Place = Pick<DescribedPoint, 'values' | 'defaulted'>;

/**
 * The index of each point's baseline: the point that has the baseline value and is otherwise the same.
 *
 * Where one row of `points` alone has the baseline value, the other rows may have settings of their own, and then no
 * such point exists. `swept` is then given, and says which axes come from the sweep. The baseline is that row at the
 * same swept values, unless the two rows set some parameter to different values: that would compare unlike things.
 */
function baselinesOf(
  points: readonly Place[],
  { axis, baseline }: NonNullable<StudyDescription['compare']>,
  swept?: readonly boolean[],
): (number | undefined)[] {
  const candidates = [...points.keys()].filter((index) => points[index].values[axis] === baseline);
  const finder = (counts: (other: number) => boolean): ((point: Place) => number | undefined) => {
    const keyOf = ({ values }: Place): string =>
      JSON.stringify(values.filter((_, other) => other !== axis && counts(other)));
    // Backwards, so that the first of several stands.
    const byKey = new Map<string, number>();
    for (const index of candidates.toReversed()) byKey.set(keyOf(points[index]), index);
    return (point) => byKey.get(keyOf(point));
  };
  const alike = finder(() => true);
  const alikeInSweep = swept && finder((other) => swept[other]);
  const clash = (a: Place, b: Place): boolean =>
    a.values.some(
      (value, other) =>
        other !== axis && value !== b.values[other] && ![a, b].some(({ defaulted }) => defaulted.includes(other)),
    );

  return points.map((point) => {
    if (point.values[axis] === baseline) return undefined;
    const found = alike(point) ?? alikeInSweep?.(point);
    return found === undefined || clash(point, points[found]) ? undefined : found;
  });
}

const NO_AXES: readonly number[] = [];

/** Where a point stands on these parameters. */
function placeOf(point: Point, names: readonly string[]): Place {
  const { given } = point;
  const defaulted = [...names.keys()].filter((at) => !Object.hasOwn(given, names[at]));
  const all = defaulted.length === 0 ? given : { ...point.params, ...given };
  const values = names.map((name) => cellOf(all[name]));
  return { values, defaulted: defaulted.length === 0 ? NO_AXES : defaulted.slice() };
}

function varies(name: string, points: readonly Point[]): boolean {
  const [first] = placeOf(points[0], [name]).values;
  return points.some((point) => placeOf(point, [name]).values[0] !== first);
}

export function describeStudy(
  manifest: Manifest,
  estimatorSettings: EstimatorSettings,
  { rows, tried = [], chosen }: PlannerResult,
  log: LogIndex,
): StudyDescription {
  const { study, scenario, warnings } = manifest;
  const points = rows.map(({ point }) => point);
  const chosenNames = plannerOf(study).axes.map(({ name }) => name);
  // The parameters that a planner chooses count as axes even if they do not vary, and come last.
  const names = [...axisNames(study).filter((name) => varies(name, points)), ...chosenNames];
  const places = points.map((point) => placeOf(point, names));
  const given = names.length - chosenNames.length;
  // A planner's candidate is compared with the point that it chose for the baseline, which comes first among those.
  const settings = chosen ? places.map((place) => ({ ...place, values: place.values.slice(0, given) })) : places;

  const axis = study.compare === null ? -1 : names.indexOf(study.compare.by);
  const compare = axis < 0 ? undefined : { axis, baseline: cellOf(study.compare?.baseline) };
  // A sample's values are written into the rows of `points`, but are crossed with those rows as a sweep's are.
  const sampled = study.sample?.names ?? [];
  const swept = names.map((name) => sampled.includes(name) || study.sweep.some((candidate) => candidate.name === name));
  const fixed = { ...defaultsOf(scenario.parameters), ...study.params };
  const baselineRows = study.points.filter((row) => cellOf({ ...fixed, ...row }[names[axis]]) === compare?.baseline);
  const ownRows = distinctKeys(baselineRows, (row) =>
    canonicalJson(Object.entries(row).filter(([name]) => !sampled.includes(name))),
  );
  const baselines = compare && baselinesOf(settings, compare, !swept[axis] && ownRows.size === 1 ? swept : undefined);
  const along = names.indexOf(study.robustness?.along ?? '');
  const robustness = study.robustness && { ...study.robustness, axis: along };
  const nominals = robustness && baselinesOf(places, { axis: along, baseline: robustness.nominal });
  // A finding of format 1 names no code, and holds for a study that has its point.
  const mismatch =
    findingFor(manifest, log, manifest.mismatch) ??
    [...points, ...tried].map(({ key }) => log.mismatches.get(key)).find((found) => found !== undefined);
  const differing = points.findIndex(({ key }) => key === mismatch?.key);
  return {
    name: study.name,
    ...estimatorSettings,
    choices: chosen && { axes: chosenNames.map((_, at) => given + at), points: chosen },
    axes: names.flatMap((name) => scenario.parameters.filter((parameter) => parameter.name === name)),
    compare,
    robustness,
    sample: study.sample && {
      method: study.sample.method,
      axes: study.sample.names.map((name) => names.indexOf(name)).filter((at) => at >= 0),
    },
    points: rows.map(({ point: { id, declared }, count, plannerDoubt }, index) => ({
      id,
      ...places[index],
      ...declared,
      replications: count,
      plannerDoubt,
      baseline: baselines?.[index],
      nominal: robustness && places[index].values[along] === robustness.nominal ? index : nominals?.[index],
    })),
    mismatch: mismatch && { ...mismatch, point: differing < 0 ? undefined : differing },
    warnings: chosen ? warnings : [...warnings, ...pointWarnings(points)],
  };
}
