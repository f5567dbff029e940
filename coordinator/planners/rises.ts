/** Why a study runs more replications than usual, in sentences. */
import { purposeOf } from '../../analysis/report/doubt-wording.ts';
import { groupBy } from '../../support/collections.ts';
import { counted, wholeNumber } from '../../support/wording.ts';
import type { Rise } from './planner.ts';

/** One for each cause, with the point that needs the most. */
export function riseSentences<Point>(rises: readonly Rise<Point>[], describe: (point: Point) => string): string[] {
  return [...groupBy(rises, ({ need }) => need.disturbance?.name).values()].map((group) => {
    const { point, usual, need } = group.reduce((most, rise) =>
      rise.need.replications > most.need.replications ? rise : most,
    );
    const others = group.length > 1 ? ` The count rises for that at ${counted(group.length, 'point')}.` : '';
    return `Point ${describe(point)} needs ${counted(need.replications, 'replication')}, not ${wholeNumber(usual)}, ${purposeOf(need)}.${others}`;
  });
}
