/** The sampled parameters, ranked by their influence on a metric. */

import { counted } from '../../support/wording.ts';
import type { Cloud } from '../influence/influence.ts';
import type { Analysis } from '../results/analyse.ts';
import { type Html, html } from './html.ts';
import { influenceDigest, MOST_CLOUDS } from './influence-digest.ts';
import { table } from './table.ts';

export function influenceTables(analysis: Analysis, clouds: readonly Cloud[], metric: number): Html {
  const tables = clouds.slice(0, MOST_CLOUDS).map((cloud) => {
    const digest = influenceDigest(analysis, cloud, metric);
    return html`<p>${cloud.name && html`<strong>${cloud.name}.</strong> `}${digest.account}</p>
${digest.rows.length > 0 && table(digest, '')}`;
  });
  const more = clouds.length - tables.length;
  return html`${tables}${more > 0 && html`<p class="quiet">Not ranked: ${counted(more, 'more combination')} of the other parameters.</p>`}`;
}
