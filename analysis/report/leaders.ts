/** The best at each point, and what pairing saved. */

import { counted, listed, wholeNumber } from '../../support/wording.ts';
import type { Contest } from '../comparison/standings.ts';
import type { Analysis } from '../results/analyse.ts';
import { contenderName, shownCell } from '../results/point-names.ts';
import { type Digest, text } from './digest.ts';

/** A row for each set of compared points that has a standing in this metric. */
export function leadersDigest({ outline }: Analysis, contests: readonly Contest[], metric: number): Digest {
  const { points, axes, compare } = outline;
  const by = compare?.axis ?? 0;
  const others = [...axes.keys()].filter((axis) => axis !== by);
  const own = others.filter((axis) =>
    contests.some(({ members }) => members.some((at) => points[at].values[axis] !== points[members[0]].values[axis])),
  );
  const shared = others.filter((axis) => !own.includes(axis));
  const nameOf = (index: number): string => contenderName(outline, points[index], by, own);
  const rows = contests.flatMap(({ members, byMetric }) => {
    const standing = byMetric[metric];
    if (standing === undefined) return [];
    const { leader, level, status } = standing;
    const place = shared.map((axis) => shownCell(points[members[0]].values[axis]));
    if (leader === undefined) return [[...place, 'none has a mean', '', status]];
    return [[...place, nameOf(leader), listed(level.map(nameOf), 10) || '–', status]];
  });
  const header = [...shared.map((axis) => axes[axis].name), 'best', 'cannot be told from it', 'status'];
  return { header: header.map(text), rows, more: 0 };
}

/** About the headline metric, at the comparison with the median gain. Undefined if no pairs differ. */
export function pairingSentence({ results }: Analysis): string | undefined {
  const gaining = results.filter(({ pairingGain }) => pairingGain !== undefined);
  if (gaining.length === 0) return undefined;
  gaining.sort((a, b) => Number(a.pairingGain) - Number(b.pairingGain));
  const median = gaining[Math.floor((gaining.length - 1) / 2)];
  const pairs = median.comparisons?.[0]?.n ?? 0;
  // A ratio of two sample variances is good for two digits at best.
  const needed = Number((pairs * Number(median.pairingGain)).toPrecision(2));
  const where = gaining.length > 1 ? ` in the median of ${counted(gaining.length, 'comparison')}` : '';
  const saving = needed > 1.05 * pairs ? `about ${counted(needed - pairs, 'replication')} on each side` : 'nothing';
  return `Pairing saved ${saving}${where}: independent runs would need about ${wholeNumber(needed)} for the interval that ${counted(pairs, 'pair')} gave.`;
}
