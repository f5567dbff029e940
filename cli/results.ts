import { join } from 'node:path';
import { cloudsOf } from '../analysis/influence/influence.ts';
import { type Digest, headlineDigest, isSinglePoint } from '../analysis/report/digest.ts';
import { influenceDigest, MOST_CLOUDS } from '../analysis/report/influence-digest.ts';
import { notesOf } from '../analysis/report/notes.ts';
import { robustnessDigest, robustnessTitle } from '../analysis/report/robustness-digest.ts';
import type { Outline } from '../analysis/results/outline.ts';
import { directionOf, withUnit } from '../analysis/results/point-names.ts';
import { bestDigest, goalMetrics, goalPhrase } from '../analysis/search/best.ts';
import { REPORT_FILE } from '../coordinator/results/derived-files.ts';
import type { Run } from '../coordinator/results/run.ts';
import { shellWord } from '../support/paths.ts';
import { counted } from '../support/wording.ts';
import { aligned, print, say } from './output.ts';

const MOST_ROWS = 100;
const MOST_CURVES = 20;
/** Under a ranking, the sampled points are only examples. */
const MOST_SAMPLED_ROWS = 10;

/** The metrics that the study is about: a search's, those run to a precision, or else the headline. */
function leadingMetrics(outline: Outline): number[] {
  if (outline.optimization) return goalMetrics(outline);
  const names = outline.precision?.metrics ?? [outline.metrics[0].name];
  return [...new Set(names)].map((name) => outline.metrics.findIndex((metric) => metric.name === name));
}

function show({ directory }: Run, digest: Digest, file: string, noun = 'point'): void {
  print(aligned(digest));
  if (digest.more > 0) print(`... and ${counted(digest.more, `more ${noun}`)} in ${join(directory, file)}`);
}

/** Returns whether there was anything to rank. */
function printInfluence({ analysis, outline }: Run, metric: number): boolean {
  const clouds = cloudsOf(outline);
  let ranked = false;
  for (const cloud of clouds.slice(0, MOST_CLOUDS)) {
    const digest = influenceDigest(analysis, cloud, metric);
    if (digest.rows.length === 0) continue;
    ranked = true;
    print(`Influence of the sampled parameters${cloud.name && ` at ${cloud.name}`}`);
    print(`${aligned(digest)}\n${digest.account}\n`);
  }
  if (ranked && clouds.length > MOST_CLOUDS)
    print(`Not ranked: ${counted(clouds.length - MOST_CLOUDS, 'more combination')} of the other parameters.\n`);
  return ranked;
}

function printMetric(run: Run, metric: number): void {
  const info = run.outline.metrics[metric];
  const direction = directionOf(info);
  print(`${withUnit(info)}: ${info.name}${direction ? `, ${direction}` : ''}`);
  const most = printInfluence(run, metric) ? MOST_SAMPLED_ROWS : MOST_ROWS;
  show(run, headlineDigest(run.analysis, most, metric), 'summary.csv');
}

/** What `run` and `report` end with: the leading metrics' tables, the cautions about them and the report's path. */
export function printResults(run: Run, reported = true): void {
  const { analysis, outline, directory } = run;
  const leading = leadingMetrics(outline);
  const single = isSinglePoint(analysis);
  if (outline.optimization) {
    print(goalPhrase(outline.optimization));
    show(run, bestDigest(analysis, MOST_ROWS), 'best.csv');
  } else if (single) {
    show(run, headlineDigest(analysis, MOST_ROWS), 'summary.csv');
  } else {
    for (const metric of leading) {
      if (metric !== leading[0]) print('');
      printMetric(run, metric);
    }
  }
  for (const metric of outline.robustness ? leading : []) {
    print(`\n${robustnessTitle(outline)}${leading.length > 1 ? `: ${outline.metrics[metric].name}` : ''}`);
    show(run, robustnessDigest(analysis, metric, MOST_CURVES), 'robustness.csv', 'curve');
  }
  if (run.awaitsSuccessor) say('Note: These are the last finished results. A later run of the study is not finished.');
  const shown = single ? [...outline.metrics.keys()] : leading;
  for (const note of notesOf(analysis, shellWord(directory), shown)) say(`Note: ${note}`);
  say(
    reported
      ? `Report: ${join(directory, REPORT_FILE)}`
      : `For the figures and the report: croupier report ${shellWord(directory)}`,
  );
}
