/** How many replications each point starts with, as the planners would have it, and why that is more than usual. */

import { purposeOf } from '../../analysis/report/doubt-wording.ts';
import { affordableNeed, greatest, type Need } from '../../analysis/results/needs.ts';
import { needBeforeStopping, sizeFor } from '../../analysis/results/stopping.ts';
import { counted, wholeNumber } from '../../support/wording.ts';
import { estimatorSettingsOf } from '../planners/choose.ts';
import { needAboveDefault } from '../planners/default-count.ts';
import { confirmationSize, raceSizes } from '../planners/optimize/sizes.ts';
import { withPartners } from '../planners/partners.ts';
import type { Rise } from '../planners/planner.ts';
import { riseSentences } from '../planners/rises.ts';
import { variedNames } from '../planners/sections.ts';
import type { LoadedStudy } from '../points/load.ts';
import { manifestOf } from '../store/manifest.ts';
import { pointName } from '../study/grid.ts';
import type { ResolvedPoint } from '../study/point-resolver.ts';

/** Those of the points that have run. The others count as drawing from no heavy tail. */
export type TailWeights = ReadonlyMap<ResolvedPoint, number>;

export interface Counts {
  /** One for each point. A search has 0, since its replications go to designs. */
  readonly counts: readonly number[];
  readonly rises: readonly Rise<ResolvedPoint>[];
}

export function countsOf(loaded: LoadedStudy, tailWeights: TailWeights = new Map()): Counts {
  const { points, study } = loaded;
  const { replications, optimize, countIsDefault = false } = study;
  const manifest = manifestOf(loaded, 0);
  const settings = estimatorSettingsOf(manifest);
  if (optimize !== undefined) {
    const designs = points.map((point) => ({ point }));
    const stages = [
      raceSizes(designs, optimize, settings, countIsDefault),
      confirmationSize(designs, optimize, settings),
    ];
    return { counts: points.map(() => 0), rises: stages.flatMap(({ rises }) => rises) };
  }
  const isCount = typeof replications === 'number';
  const usual = isCount ? replications : replications.min;
  const needs = points.map((point) => {
    const tailWeight = tailWeights.get(point);
    if (!isCount) return needBeforeStopping(point, { ...settings, precision: replications }, tailWeight);
    return countIsDefault ? needAboveDefault(point, settings, usual, tailWeight) : undefined;
  });
  const counts = withPartners(manifest, needs).map((need, at) => {
    if (need === undefined || points[at].unstable) return usual;
    return isCount ? need.replications : sizeFor(need.replications, replications);
  });
  return { counts, rises: needs.flatMap((need, at) => (need ? { point: points[at], usual, need } : [])) };
}

/** Of the points that will have too few replications for some metric, the one that needs the most. */
function shortfall(loaded: LoadedStudy, counts: readonly number[], tailWeights: TailWeights): string[] {
  const { points, study } = loaded;
  if (study.optimize !== undefined) return [];
  const settings = estimatorSettingsOf(manifestOf(loaded, 0));
  const { precision } = settings;
  const metrics = settings.metrics.filter(({ name }) => precision?.metrics.includes(name) ?? true);
  const mostAt = (at: number): number => precision?.max ?? counts[at];
  const unmet = points.map((point, at): Need | undefined => {
    const need = affordableNeed(point, { ...settings, metrics }, Infinity, tailWeights.get(point));
    return need && need.replications > mostAt(at) ? need : undefined;
  });
  const need = greatest(unmet);
  if (need === undefined) return [];
  const at = unmet.indexOf(need);
  const remedy = need.replications < Infinity ? `Ask for ${wholeNumber(need.replications)}.` : 'No count is enough.';
  return [
    `Some estimates will be unreliable at ${counted(unmet.filter(Boolean).length, 'point')}. Point ${pointName(points[at], variedNames(study))} gets ${precision ? 'at most ' : ''}${counted(mostAt(at), 'replication')}, too few ${purposeOf(need)}. ${remedy}`,
  ];
}

/** Where the count rises and why, and where it is too low. */
export function countSentences(loaded: LoadedStudy, { counts, rises }: Counts, tailWeights: TailWeights): string[] {
  return [
    ...riseSentences(rises, (point) => pointName(point, variedNames(loaded.study))),
    ...shortfall(loaded, counts, tailWeights),
  ];
}
