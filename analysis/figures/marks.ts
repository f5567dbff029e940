/** The data of one figure. Users' text appears only as values, never as field names or expressions. */
import { distinctKeys } from '../../support/collections.ts';
import { counted, printable, wholeNumber } from '../../support/wording.ts';
import type { Outline, Point } from '../results/outline.ts';
import { placeOf, shownCell } from '../results/point-names.ts';
import type { Status } from '../results/summary.ts';
import { type Layout, levelsOf } from './layout.ts';

export const MOST_PANELS = 12;
const MOST_ALONG_CURVE = 200;
/** Many curves get fewer values each. Every point drawn costs memory here, and time in the reader's browser. */
export const MOST_MARKS = 2400;
const MOST_ROWS = 40;

export interface Mark {
  readonly at: number | string;
  readonly series: string;
  readonly panel: string;
  readonly mean: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly status: Status;
}

/** The points that the figures show. */
export interface Selection {
  readonly indexes: readonly number[];
  /** Says what was left out, if anything was. */
  readonly omission?: string;
}

/** At most `most` items, evenly spread, with the first and the last. */
export function spread<Item>(items: readonly Item[], most: number): Set<Item> {
  if (items.length <= most) return new Set(items);
  return new Set(Array.from({ length: most }, (_, at) => items[Math.round((at * (items.length - 1)) / (most - 1))]));
}

export const omissionOf = (shown: number, points: number): string | undefined =>
  shown < points ? `Shows ${wholeNumber(shown)} of ${counted(points, 'point')}, evenly spread.` : undefined;

export function select(outline: Outline, { along, numeric, series, panels }: Layout): Selection {
  const { points } = outline;
  if (along === undefined) return { indexes: [...points.keys()] };
  const panelOf = (point: Point): string => placeOf(outline, point, panels);
  const keptPanels = spread([...distinctKeys(points, panelOf)], MOST_PANELS);
  const levels = levelsOf(outline, along);
  const curves = keptPanels.size * (series === undefined ? 1 : levelsOf(outline, series).length);
  const keptLevels = numeric
    ? spread(
        levels.sort((a, b) => Number(a) - Number(b)),
        Math.min(MOST_ALONG_CURVE, Math.floor(MOST_MARKS / curves)),
      )
    : spread(levels, MOST_ROWS);
  const indexes = [...points.keys()].filter(
    (index) => keptLevels.has(points[index].values[along]) && keptPanels.has(panelOf(points[index])),
  );
  return { indexes, omission: omissionOf(indexes.length, points.length) };
}

export function marksOf(
  outline: Outline,
  layout: Layout,
  selection: Selection,
  estimateAt: (point: number) => Pick<Mark, 'mean' | 'low' | 'high' | 'status'> | undefined,
): Mark[] {
  return selection.indexes.flatMap((index): Mark[] => {
    const point = outline.points[index];
    const estimate = estimateAt(index);
    if (estimate === undefined) return [];
    const value = layout.along === undefined ? outline.name : point.values[layout.along];
    const { mean, low, high, status } = estimate;
    return [
      {
        at: layout.numeric ? (value as number) : printable(shownCell(value)),
        series: layout.series === undefined ? '' : printable(shownCell(point.values[layout.series])),
        panel: printable(placeOf(outline, point, layout.panels)),
        mean,
        low,
        high,
        status,
      },
    ];
  });
}
