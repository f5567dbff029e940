/** The files of a run directory that follow from run.json and the log: tables, figures and the report. */

import { type Stats, statSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { csvOf } from '../../analysis/export/text.ts';
import { FIGURE_KINDS, type FigureKind } from '../../analysis/figures/figures.ts';
import { reportPage } from '../../analysis/report/page.ts';
import { TABLE_NAMES, tableApplies } from '../../analysis/tables.ts';
import { buildId } from '../../workers/bundle.ts';
import { hashOf } from '../../workers/content.ts';
import { openRun, type Run } from '../open-run.ts';
import type { Manifest } from '../store/manifest.ts';
import { makeFolder, replaceAndStat, replaceFile } from '../store/replace-file.ts';
import { canonicalJson } from '../study/plain-data.ts';

export const REPORT_FILE = 'report.html';
const FIGURES = 'figures';
const STAMP_FILE = '.derived';
/** For more, drawing and writing at once would raise the peak of memory. */
const MOST_POINTS_SIDE_BY_SIDE = 10_000;

/** A metric's name if it is safe as a file's on every system; otherwise its safe part and a hash. Neither has a dot. */
function figureFile(metric: string, kind: FigureKind, metrics: readonly string[]): string {
  const safe = metric.replace(/[^\w-]|^-|^$|^(con|prn|aux|nul|com\d|lpt\d)$/gi, '_').slice(0, 80);
  const alone = metrics.filter((other) => other.toLowerCase() === metric.toLowerCase()).length === 1;
  return `${safe === metric && alone ? safe : `${safe}-${hashOf(metric).slice(0, 6)}`}${kind === 'means' ? '' : `.${kind}`}.svg`;
}

const derivedFiles = (metrics: readonly string[]): string[] => [
  REPORT_FILE,
  ...TABLE_NAMES.map((table) => `${table}.csv`),
  ...metrics.flatMap((metric) => FIGURE_KINDS.map((kind) => join(FIGURES, figureFile(metric, kind, metrics)))),
];

/** Removes what was derived from the study that ran before, which had these metrics. The user's own files stay. */
export async function removeDerivedFiles(directory: string, metrics: readonly string[]): Promise<void> {
  for (const file of derivedFiles(metrics)) await rm(join(directory, file), { force: true });
}

/** Equal for manifests that give the same files. Columns, axes and the report follow the order of a study's names. */
export function fingerprintOf(manifest: Manifest): string {
  const { params, points, exclude } = manifest.study;
  return canonicalJson([manifest, [params, ...points, ...exclude].map((values) => Object.keys(values))]);
}

/** Changes with the derived files, and with all that they follow from. */
function stampOf({ directory, manifest, index, outline }: Run, statsOf: (path: string) => Stats | undefined): string {
  const files = derivedFiles(outline.metrics.map(({ name }) => name)).map((file) => {
    const stats = statsOf(join(directory, file));
    return [stats?.size, stats?.mtimeMs];
  });
  return hashOf(JSON.stringify([buildId(), fingerprintOf(manifest), index.end, index.damagedLines, files]));
}

export async function derivedFilesAreCurrent(run: Run): Promise<boolean> {
  const stamp = await readFile(join(run.directory, STAMP_FILE), 'utf8').catch(() => undefined);
  return stamp !== undefined && stamp === stampOf(run, (path) => statSync(path, { throwIfNoEntry: false }));
}

/** Replaces a file, or removes it if it is to have no text. */
type Put = (path: string, text: Iterable<string> | undefined) => Promise<void>;

async function writeTables(run: Run, put: Put): Promise<void> {
  for (const table of TABLE_NAMES) {
    const path = join(run.directory, `${table}.csv`);
    await put(path, tableApplies(table, run.outline) ? csvOf(run.table(table)) : undefined);
  }
}

async function writeOnce(run: Run): Promise<void> {
  const { directory, outline, analysis } = run;
  const { drawFigures } = await import('./side-threads.ts');
  // The stamp vouches for what was written here, and not for what a `report` has put in its place since.
  const written = new Map<string, Stats>();
  const put: Put = async (path, text) => {
    if (text === undefined) await rm(path, { force: true });
    else written.set(path, await replaceAndStat(path, text));
  };
  const tables = writeTables(run, put);
  // Another thread draws while this one writes. Both end before a failure of either is passed on.
  if (outline.points.length > MOST_POINTS_SIDE_BY_SIDE) await tables;
  const work = [drawFigures(analysis), tables] as const;
  await Promise.allSettled(work);
  const [figures] = await Promise.all(work);
  const folder = join(directory, FIGURES);
  await makeFolder(folder);
  const metrics = outline.metrics.map(({ name }) => name);
  for (const metric of metrics) {
    for (const kind of FIGURE_KINDS) {
      const path = join(folder, figureFile(metric, kind, metrics));
      const figure = figures.find((candidate) => candidate.metric.name === metric && candidate.kind === kind);
      await put(path, figure && [figure.svg]);
    }
  }
  await put(join(directory, REPORT_FILE), [reportPage(analysis, figures, run.provenance)]);
  await replaceFile(join(directory, STAMP_FILE), [stampOf(run, (path) => written.get(path))]);
}

/** `report` takes no lock, so a `run` may overtake it. Whichever finishes last leaves the files of the latest state. */
export async function writeDerivedFiles(run: Run): Promise<void> {
  await writeOnce(run);
  if (!(await run.superseded())) return;
  await removeDerivedFiles(
    run.directory,
    run.outline.metrics.map(({ name }) => name),
  );
  await writeDerivedFiles(await openRun(run.directory));
}

/** For the holder of the lock. A `report` that ends while it is held leaves its older files, so there is a second look. */
export async function refreshDerivedFiles(run: Run): Promise<void> {
  for (let look = 0; look < 2 && !(await derivedFilesAreCurrent(run)); look++) await writeDerivedFiles(run);
}

/** The same for the tables alone. Figures and a report that are out of date were removed when the run began. */
export async function refreshTables(run: Run): Promise<void> {
  if (await derivedFilesAreCurrent(run)) return;
  await writeTables(run, (path, text) => (text === undefined ? rm(path, { force: true }) : replaceFile(path, text)));
}
