/** Describes a stored run to the analysis. */

import type { Cell, StudyDescription } from '../../analysis/results/study-description.ts';
import { distinctKeys } from '../../support/collections.ts';
import { canonicalJson } from '../../support/plain-data.ts';
import { estimatorSettingsOf } from '../planners/choose.ts';
import { MAX_FINALISTS } from '../planners/optimize/confirm.ts';
import { type StoredStudy, searchedNames } from '../planners/sections.ts';
import { pointWarnings } from '../points/warnings.ts';
import type { IndexedPoint, LogIndex } from '../store/log-index.ts';
import type { Manifest } from '../store/manifest.ts';
import { findingFor } from '../store/non-determinism.ts';
import { readPoint } from '../store/read-sample.ts';
import { axisNames, defaultsOf } from '../study/grid.ts';
import { baselinesOf, type Place } from './baselines.ts';
import type { Selection } from './selection.ts';

/** A list or a map appears in a table as JSON. */
export function cellOf(value: unknown): Cell {
  if (value === undefined || value === null) return null;
  return typeof value === 'object' ? canonicalJson(value) : (value as Cell);
}

const NO_AXES: readonly number[] = [];

/** The parameters that vary, and where each point stands on them. Those that a search chooses always count. */
function placesOf(
  study: StoredStudy,
  points: readonly IndexedPoint[],
  { givenOf }: Selection,
  log: LogIndex,
): { names: string[]; places: Place[] } {
  const placeOf = (index: number, names: readonly string[]): Place => {
    const given = givenOf(index);
    const defaulted = [...names.keys()].filter((at) => !Object.hasOwn(given, names[at]));
    const values = defaulted.length === 0 ? given : { ...readPoint(log, points[index]).params, ...given };
    return {
      values: names.map((name) => cellOf(values[name])),
      defaulted: defaulted.length === 0 ? NO_AXES : defaulted.slice(),
    };
  };
  const names = axisNames(study).filter((name) => {
    const valueAt = (index: number): Cell => placeOf(index, [name]).values[0];
    const first = valueAt(0);
    return points.some((_, index) => valueAt(index) !== first);
  });
  names.push(...searchedNames(study));
  return { names, places: points.map((_, index) => placeOf(index, names)) };
}

export function describeStudy(manifest: Manifest, selection: Selection, log: LogIndex): StudyDescription {
  const { study, scenario, warnings } = manifest;
  const { demands, searches = [] } = selection;
  const points = demands.map(({ point }) => point);
  const { names, places } = placesOf(study, points, selection, log);
  const over = searchedNames(study).map((name) => names.indexOf(name));
  // A finalist is compared with the design that the baseline's search chose, which comes first among its own.
  const settings =
    over.length === 0 ? places : places.map((place) => ({ ...place, values: place.values.slice(0, over[0]) }));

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
  const robustness = study.robustness && {
    axis: along,
    nominal: study.robustness.nominal,
    tolerance: study.robustness.tolerance,
  };
  const nominals = robustness && baselinesOf(places, { axis: along, baseline: robustness.nominal });
  // A finding of format 1 names no code, and holds for a study that has its point.
  const mismatch =
    findingFor(manifest, log) ??
    [...points, ...selection.tried].map(({ key }) => log.mismatches.get(key)).find((found) => found !== undefined);
  const differing = points.findIndex(({ key }) => key === mismatch?.key);
  const objective = study.optimize?.objective as string;
  const shortRaces = new Map(
    searches.flatMap(({ finalists, shortRace }) =>
      shortRace ? finalists.map((point) => [point, { ...shortRace, objective }] as const) : [],
    ),
  );
  return {
    name: study.name,
    ...estimatorSettingsOf(manifest),
    optimization: study.optimize && {
      direction: study.optimize.direction,
      objective: study.optimize.objective,
      constraints: study.optimize.constraints,
      mostFinalists: MAX_FINALISTS,
      over,
      searches: searches.map((search) => ({
        ...search,
        idle: search.idle.map((axis) => over[axis]),
        seeminglyIdle: search.seeminglyIdle.map((axis) => over[axis]),
      })),
    },
    axes: names.flatMap((name) => scenario.parameters.filter((parameter) => parameter.name === name)),
    compare,
    robustness,
    sample: study.sample && {
      method: study.sample.method,
      axes: study.sample.names.map((name) => names.indexOf(name)).filter((at) => at >= 0),
    },
    points: demands.map(({ point: { id, unstable, fixed, disturbances }, count }, index) => ({
      id,
      values: places[index].values,
      defaulted: places[index].defaulted,
      replications: count,
      unstable,
      fixed,
      disturbances,
      shortRace: shortRaces.get(index),
      baseline: baselines?.[index],
      nominal: robustness && places[index].values[along] === robustness.nominal ? index : nominals?.[index],
    })),
    mismatch: mismatch && {
      point: differing < 0 ? undefined : differing,
      replication: mismatch.replication,
      reason: mismatch.reason,
    },
    warnings: study.optimize ? warnings : [...warnings, ...pointWarnings(points)],
  };
}
