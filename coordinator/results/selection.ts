/** What a run's tables hold, from `run.json` and the log alone. */
import type { Search } from '../../analysis/results/study-description.ts';
import { valuesAt } from '../planners/optimize/designs.ts';
import type { Demand } from '../planners/planner.ts';
import type { SearchDecision } from '../store/decisions.ts';
import type { IndexedPoint } from '../store/log-index.ts';
import type { Values } from '../study/study.ts';
import { decide } from './decide.ts';
import { cellOf } from './describe-study.ts';
import { decisionsOfFormat1 } from './format-1.ts';
import type { StoredPoints } from './stored-points.ts';

export interface Selection {
  /** One for each point of the tables, in their order. */
  readonly demands: readonly Demand<IndexedPoint>[];
  /** What the study gives at the point with an index. */
  givenOf(index: number): Values;
  /** Their `idle` and `seeminglyIdle` axes are counted among those of `over`. */
  readonly searches?: readonly Search[];
  /** The designs that were tried, and so the keys beyond the tables' own that the answer rests on. */
  readonly tried: readonly IndexedPoint[];
}

function searchSelection(points: StoredPoints, decisions: readonly SearchDecision[]): Selection {
  const over = points.manifest.study.optimize?.over ?? [];
  const demands: Demand<IndexedPoint>[] = [];
  const givens: Values[] = [];
  const triedPoints: IndexedPoint[] = [];
  const searches = decisions.map(({ finalists, confirmation, tried, ...outcome }, track): Search => {
    const chosen = demands.length;
    for (const choice of finalists) {
      demands.push({ point: points.require(track, choice), ...confirmation });
      givens.push(points.given(track, choice));
    }
    const designs = tried.map(({ choice, ...scores }) => {
      const point = points.index.points.get(points.request(track, choice));
      if (point !== undefined) triedPoints.push(point);
      return { values: Object.values(valuesAt(over, choice)).map(cellOf), ...scores, warnings: point?.warnings };
    });
    return { ...outcome, finalists: finalists.map((_, at) => chosen + at), chosen, tried: designs };
  });
  return { demands, givenOf: (at) => givens[at], searches, tried: triedPoints };
}

/** A finished run has its decisions stored. One that is under way is shown as the planner sees it now. */
export function selectionOf(points: StoredPoints): Selection {
  const { formatVersion, decided } = points.manifest;
  const decisions = decided ?? (formatVersion === 1 ? decisionsOfFormat1(points) : decide(points));
  if ('searches' in decisions) return searchSelection(points, decisions.searches);
  const { counts } = decisions;
  return {
    demands: points.own.map((point, at) => ({ point, from: 0, count: Array.isArray(counts) ? counts[at] : counts })),
    givenOf: (at) => points.given(at),
    tried: [],
  };
}
