/** The ranking of robustness curves, for the terminal and the report. */

import { listed, percent, shownEstimate } from '../../support/wording.ts';
import type { Analysis } from '../results/analyse.ts';
import type { MetricInfo, Outline } from '../results/outline.ts';
import { shownCell } from '../results/point-names.ts';
import { byDemerits, type Curve, rankedCurves } from '../robustness/ranking.ts';
import { type Digest, numeric, text } from './digest.ts';

function worstCells({ worst, unstableAt }: Curve, metric: MetricInfo): string[] {
  if (metric.steadyState && unstableAt.length > 0) return ['unstable', '', ''];
  if (worst?.row === undefined) return ['', '', ''];
  const [change, low, high] = [worst.row.change, worst.row.low, worst.row.high].map((share) => share && 100 * share);
  const { value, interval } = shownEstimate(change, low, high);
  const range = low !== null && low === high ? 'no spread' : interval && `${interval}%`;
  return [`${(change ?? 0) > 0 ? '+' : ''}${value}%`, range, String(worst.at)];
}

export const robustnessTitle = ({ axes, robustness }: Outline): string =>
  robustness ? `Robustness along ${axes[robustness.axis].name}, from ${robustness.nominal}` : '';

export function robustnessDigest(analysis: Analysis, metric: number, most: number): Digest {
  const { axes, points, metrics, robustness, confidence } = analysis.outline;
  const others = [...axes.keys()].filter((axis) => axis !== robustness?.axis);
  const { rankings, curves } = rankedCurves(analysis, metric, most);
  const doubted = rankings.some((ranking) => ranking.some(({ elsewhere }) => elsewhere));
  const rows = rankings.flatMap((ranking) =>
    ranking.slice(0, most).map((curve) => {
      const { within, beyondAt, unstableAt, demerits, nominal, status, elsewhere } = curve;
      return [
        demerits ? String(1 + ranking.findIndex((other) => byDemerits(other, curve) === 0)) : '',
        ...others.map((axis) => shownCell(points[nominal].values[axis])),
        within === undefined ? 'nowhere' : within[0] === within[1] ? `only ${within[0]}` : within.join(' to '),
        listed(beyondAt.map(String)),
        listed(unstableAt.map(String)),
        ...worstCells(curve, metrics[metric]),
        status,
        ...(doubted ? [elsewhere ? `${elsewhere.status} at ${listed(elsewhere.at.map(String), 3)}` : ''] : []),
      ];
    }),
  );
  return {
    header: [
      numeric('rank'),
      ...others.map((axis) => text(axes[axis].name)),
      text(`within ${percent(robustness?.tolerance ?? 0)}`),
      text('beyond it at'),
      text('unstable at'),
      numeric('worst change'),
      numeric(`${percent(confidence)} interval`),
      text('at'),
      text('status'),
      ...(doubted ? [text('other values')] : []),
    ],
    rows: rows.slice(0, most),
    more: curves - Math.min(rows.length, most),
  };
}
