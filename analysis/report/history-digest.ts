/** A history for people, shared by the terminal and the page. */

import { significant } from '../../support/wording.ts';
import { verdictOfMove } from '../comparison/comparison.ts';
import type { ChangePoint } from '../history/change-points.ts';
import type { StudyHistory, Trend } from '../history/history.ts';
import { placeIn } from '../results/match.ts';
import { sharedSettings } from '../results/point-names.ts';
import type { Origin } from '../results/subject.ts';
import type { Digest } from './digest.ts';
import { numeric, text } from './digest.ts';

export const shownOrigin = ({ at, label, commit }: Origin): string =>
  [at.slice(0, 10), label, commit?.replace(/^(\w{7})\w*/, '$1')].filter(Boolean).join(' ');

export const effectOf = ({ metric }: Trend, { before, after }: ChangePoint): string =>
  verdictOfMove(after > before ? 'higher' : 'lower', metric);

/** The latest first. Runs are numbered from 1 within their study. */
export function changesDigest(histories: readonly StudyHistory[], most: number): Digest {
  const changes = histories
    .flatMap(({ study, runs, trends }) =>
      trends.flatMap((trend) => trend.changes.map((change) => ({ study, runs, trend, change }))),
    )
    .sort((a, b) => Date.parse(b.runs[b.change.run].origin.at) - Date.parse(a.runs[a.change.run].origin.at));
  return {
    header: [
      ...['study', 'at run', 'point', 'metric', 'effect'].map(text),
      ...['before', 'after', 'change', 'since run'].map(numeric),
    ],
    rows: changes.slice(0, most).map(({ study, runs, trend, change }) => {
      const { run, since, before, after } = change;
      const share =
        before === 0
          ? ''
          : `${after > before ? '+' : ''}${significant((100 * (after - before)) / Math.abs(before), 3)}%`;
      const where = [
        study,
        `${run + 1}: ${shownOrigin(runs[run].origin)}`,
        placeIn(trend.parameters),
        trend.metric.name,
      ];
      return [
        ...where,
        effectOf(trend, change),
        significant(before, 4),
        significant(after, 4),
        share,
        String(since + 1),
      ];
    }),
    more: Math.max(0, changes.length - most),
  };
}

export function runsDigest({ runs }: StudyHistory): Digest {
  return {
    header: [numeric('run'), ...['date (UTC)', 'label', 'commit', 'folder'].map(text)],
    rows: runs.map(({ origin: { at, label = '', commit = '' }, directory }, run) => [
      String(run + 1),
      at.slice(0, 16).replace('T', ' '),
      label,
      commit,
      directory,
    ]),
    more: 0,
  };
}

export function historyJson(histories: readonly StudyHistory[]): string {
  const studies = histories.map(({ study, runs, trends }) => ({
    study,
    runs: runs.map(({ directory, origin: { at, label = null, commit = null } }) => ({ directory, at, label, commit })),
    trends: trends.map((trend) => ({
      ...trend,
      metric: trend.metric.name,
      parameters: sharedSettings(trend.parameters),
      changes: trend.changes.map((change) => ({ ...change, effect: effectOf(trend, change) })),
    })),
  }));
  return JSON.stringify(studies, null, 2);
}
