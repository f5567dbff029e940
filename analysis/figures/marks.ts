/** The data of one figure. Users' text appears only as values, never as field names or expressions. */
import type { Analysis, PointResult } from '../analyse.ts';
import type { Status } from '../summary.ts';
import { counted, placeOf, printable, shownCell, wholeNumber } from '../wording.ts';
import { type Layout, levelsOf } from './layout.ts';

const MOST_PANELS = 12;
const MOST_ALONG_CURVE = 200;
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
  readonly results: readonly PointResult[];
  /** Says what was left out, if anything was. */
  readonly omission?: string;
}

/** At most `most` items, evenly spread, with the first and the last. */
function spread<Item>(items: readonly Item[], most: number): Set<Item> {
  if (items.length <= most) return new Set(items);
  return new Set(Array.from({ length: most }, (_, at) => items[Math.round((at * (items.length - 1)) / (most - 1))]));
}

export function select({ outline, results }: Analysis, { along, numeric, panels }: Layout): Selection {
  if (along === undefined) return { results };
  const panelOf = ({ point }: PointResult): string => placeOf(outline, point, panels);
  const keptPanels = spread([...new Set(results.map(panelOf))], MOST_PANELS);
  const levels = levelsOf(outline, along);
  const keptLevels = numeric
    ? spread(
        levels.sort((a, b) => Number(a) - Number(b)),
        MOST_ALONG_CURVE,
      )
    : spread(levels, MOST_ROWS);
  const kept = results.filter(
    (result) => keptLevels.has(result.point.values[along]) && keptPanels.has(panelOf(result)),
  );
  if (kept.length === results.length) return { results };
  return {
    results: kept,
    omission: `Shows ${wholeNumber(kept.length)} of ${counted(results.length, 'point')}, evenly spread.`,
  };
}

export function marksOf({ outline }: Analysis, layout: Layout, selection: Selection, metric: number): Mark[] {
  return selection.results.flatMap(({ point, estimates }): Mark[] => {
    const estimate = estimates[metric];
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
