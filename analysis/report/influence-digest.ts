/** The sampled parameters, ranked by their influence on a metric, for the terminal and the report. */

import { counted, wholeNumber } from '../../support/wording.ts';
import { type Cloud, FEWEST_POINTS, type Influence, influenceOf } from '../influence/influence.ts';
import type { Analysis } from '../results/analyse.ts';
import { type Digest, numeric, text } from './digest.ts';

export const MOST_CLOUDS = 12;
/** From this share of the variance on, the replications' noise may be all that the ranking describes. */
const MUCH_NOISE = 0.25;

const rounded = (share: number): string => `${wholeNumber(100 * share)}%`;

function account({ indexes }: Cloud, { used, ranking, noise }: Influence): string {
  if (used < FEWEST_POINTS) return `No ranking: it takes ${FEWEST_POINTS} points with a mean, and there are ${used}.`;
  if (ranking.length === 0) return 'No ranking: every point has the same mean.';
  const explained = ranking.reduce((sum, { share }) => sum + share, 0);
  return [
    `From ${counted(used, 'point')}. The shares add up to ${rounded(explained)}.`,
    ranking.some(({ evidence }) => evidence === 'entangled') &&
      'An entangled share may belong to another parameter, which these points tie it to. Sample more points.',
    used < indexes.length &&
      `Left out for having no mean: ${wholeNumber(indexes.length - used)}. The ranking describes the rest, and not what made those unstable or fail.`,
    noise === null
      ? 'Single replications do not show how much of the variance is their noise.'
      : noise >= MUCH_NOISE &&
        `The points' own squared standard error is ${rounded(noise)} of the variance between them, so this may rank noise. Ask for more replications.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** `account` says what the ranking rests on, or why there is none. */
export function influenceDigest(
  analysis: Analysis,
  cloud: Cloud,
  metric: number,
): Digest & { readonly account: string } {
  const influence = influenceOf(analysis, cloud, metric);
  const header = [
    numeric('rank'),
    text('parameter'),
    numeric('share of variance'),
    numeric('standard error'),
    numeric('noise floor'),
    text('effect'),
  ];
  const rows = influence.ranking.map(({ axis, share, standardError, noiseFloor, evidence }, place) => [
    String(place + 1),
    analysis.outline.axes[axis].name,
    ...[share, standardError, noiseFloor].map((part) => `${(100 * part).toFixed(1)}%`),
    evidence,
  ]);
  return { header, rows, more: 0, account: account(cloud, influence) };
}
