import type { Columns } from '../results/columns.ts';
import type { Cell, StudyDescription } from '../results/study-description.ts';

export interface Origin {
  /** In ISO form. */
  readonly at: string;
  readonly label?: string;
  readonly commit?: string;
}

export interface Timing {
  readonly cpuMs: number;
  readonly count: number;
}

/** A run, as it is set against other runs. */
export interface ComparedRun {
  readonly directory: string;
  readonly study: StudyDescription;
  readonly origin: Origin;
  /** Runs with the same text here met the same random numbers. */
  readonly streams: string;
  readonly deterministic: boolean;
  /** The value of every parameter that is no axis. */
  readonly fixed: Readonly<Record<string, Cell>>;
  /** What else may differ between runs, by name: the scenario, its code, the seed and the contents of files. */
  readonly circumstances: Readonly<Record<string, string>>;
  /** `use` must be done with the values when it returns. */
  withColumns<Result>(point: number, use: (columns: Columns) => Result): Result;
  /** The CPU time of each shard of a point. */
  timings(point: number): readonly Timing[];
  /** The processors and Node versions that computed it. */
  hardware(): readonly string[];
}
