import { existsSync, statSync } from 'node:fs';
import type { PlannerView } from '../../analysis/report/planner-view.ts';
import type { Provenance } from '../../analysis/report/run-page.ts';
import { type Analysis, analyse, isComplete } from '../../analysis/results/analyse.ts';
import type { Sample, StudyDescription } from '../../analysis/results/study-description.ts';
import { type RowOf, recordsOf, type Table } from '../../analysis/results/table-definition.ts';
import { InputError } from '../../support/errors.ts';
import { canonicalJson } from '../../support/plain-data.ts';
import { MANIFEST_FILE } from '../../support/run-directory.ts';
import { evidenceOf } from '../planners/choose.ts';
import { optimizeView } from '../planners/optimize/view.ts';
import type { Demand } from '../planners/planner.ts';
import { isLocked } from '../store/lock.ts';
import { type IndexedPoint, indexLog, type LogIndex } from '../store/log-index.ts';
import { type Manifest, readManifest } from '../store/manifest.ts';
import { holdsAll, readPoint } from '../store/read-sample.ts';
import type { PointRecord } from '../store/records.ts';
import { blockStoreFor } from '../store/scratch.ts';
import { TABLES, type TableName } from '../store/tables.ts';
import { describeStudy } from './describe-study.ts';
import { provenanceOf } from './provenance.ts';
import { selectionOf } from './selection.ts';
import { StoredPoints } from './stored-points.ts';

/** The results of the last study that ran in a directory. They come from `run.json` and the log alone. */
export class Run {
  readonly directory: string;
  /** @internal */
  readonly study: StudyDescription;
  /** @internal */
  readonly manifest: Manifest;
  /** @internal */
  readonly index: LogIndex;
  /** @internal */
  readonly demands: readonly Demand<IndexedPoint>[];
  private readonly tried: readonly IndexedPoint[];
  /** @internal */
  readonly read: (point: number) => Sample;
  private analysed?: Analysis;

  /** @internal */
  constructor(directory: string, manifest: Manifest, index: LogIndex) {
    const selection = selectionOf(new StoredPoints(directory, manifest, index));
    const evidence = evidenceOf(manifest, index);
    this.directory = directory;
    this.manifest = manifest;
    this.index = index;
    this.demands = selection.demands;
    this.tried = selection.tried;
    this.study = describeStudy(manifest, selection, index);
    this.read = (at) => evidence.sample(this.demands[at].point.key, this.demands[at]);
  }

  /** @internal */
  get analysis(): Analysis {
    this.analysed ??= analyse(this.study, this.read, blockStoreFor);
    return this.analysed;
  }

  /** How the study's planner shows its answer, if it has one of its own. @internal */
  get view(): PlannerView | undefined {
    return optimizeView(this.analysis);
  }

  /** Whether no replication is missing, has failed or has given two answers. */
  get complete(): boolean {
    return (
      isComplete(this.analysis) &&
      !this.study.mismatch &&
      !this.study.optimization?.searches.some(({ feasible }) => feasible === null)
    );
  }

  /** Whether every replication has succeeded. Unlike `complete`, this reads no values. @internal */
  get allSucceeded(): boolean {
    return this.demands.every((demand) => this.index.covers(demand.point.key, demand));
  }

  /** Whether every replication has a row, with values or with an error. @internal */
  get allTried(): boolean {
    return this.demands.every((demand) => holdsAll(this.index, demand.point.key, demand));
  }

  /** Whether these are kept results of a model that cannot repeat, and a later command has not finished the next. @internal */
  get awaitsSuccessor(): boolean {
    const { finished, starts, nextAttempt } = this.index;
    return !finished && this.manifest.attempt < nextAttempt && (starts.at(-1)?.attempt ?? -1) > this.manifest.attempt;
  }

  /** @internal */
  get provenance(): Provenance {
    return provenanceOf(this.manifest, this.index, [...this.demands.map(({ point }) => point), ...this.tried]);
  }

  /** Whether the directory has since been given another study, or a coordinator has stored more and left. @internal */
  async superseded(): Promise<boolean> {
    const [now, then] = [await readManifest(this.directory), this.manifest].map(canonicalJson);
    if (now !== then) return true;
    if (isLocked(this.directory) || statSync(this.index.path).size === this.index.end) return false;
    // The log may be longer only by a line that a crash cut short.
    return (await indexLog(this.directory)).end > this.index.end;
  }

  /** A point by its id, as the log describes it. @internal */
  point(id: string): PointRecord | undefined {
    const point =
      this.demands.find((demand) => demand.point.id === id)?.point ?? this.tried.find((design) => design.id === id);
    return point && readPoint(this.index, point);
  }

  /** A table as flat objects, as its JSON export has them. For a very large one, `table(name).rows()` holds less. */
  rows<Name extends TableName>(name: Name): RowOf<(typeof TABLES)[Name]>[] {
    return [...recordsOf(this.table(name))] as RowOf<(typeof TABLES)[Name]>[];
  }

  table(name: TableName): Table {
    return TABLES[name].table(this);
  }
}

/** Opens a run directory for reading, also while a coordinator writes to it. */
export async function openRun(directory: string): Promise<Run> {
  // The log gets a study's points before run.json names them, so it is read second.
  const manifest = await readManifest(directory);
  if (manifest === undefined) {
    const why = existsSync(directory) ? `it has no ${MANIFEST_FILE}` : 'there is no such folder';
    throw new InputError(
      `${directory} is not a run: ${why}. Give the folder that "croupier run" wrote, such as runs/<study name>.`,
    );
  }
  return new Run(directory, manifest, await indexLog(directory));
}
