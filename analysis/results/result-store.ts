/**
 * The estimates and comparisons of a whole study, packed. A large study has millions, and as objects they would take
 * three times the room, in a heap that the garbage collector lets grow to a multiple of what it holds.
 */

import type { Change } from './change.ts';
import type { FailedReplications } from './columns.ts';
import type { Comparison } from './comparison.ts';
import type { Point, StudyDescription } from './study-description.ts';
import type { Estimate, PointSummary, Stability } from './summary.ts';

export interface PointResult extends PointSummary {
  readonly point: Point;
  /** One for each metric, if the point has a baseline. */
  readonly comparisons?: readonly (Comparison | undefined)[];
  /** The factor by which pairing with the baseline cut the replications that the headline metric needs. */
  readonly pairingGain?: number;
  /** Equal for points whose replications all gave the same values. */
  readonly fingerprint: number;
  readonly tailWeight?: number;
  readonly failure?: FailedReplications;
  readonly abandonment?: FailedReplications;
}

/** A row is some numbers, which are its own, and a label with the rest, which it shares with most other rows. */
interface Packing<Row, Label> {
  readonly width: number;
  numbersOf(row: Row): (number | null)[];
  labelOf(row: Row): Label;
  /** Equal for rows with the same label. */
  keyOf(row: Row): string;
  /**
   * A class and no object literal. If a collection happens to find most objects of a literal alive, the engine puts all
   * later ones in the old generation, where the millions of an export pile up.
   */
  readonly Unpacked: new (
    label: Label,
    number: NumberAt,
  ) => Row;
}

type NumberAt = (at: number) => number | null;
type EstimateLabel = Pick<Estimate, 'n' | 'failed' | 'method' | 'doubt' | 'status' | 'enough'>;
type ComparisonLabel = Pick<Comparison, 'n' | 'verdict' | 'status'>;
type ChangeLabel = Pick<Change, 'n' | 'withinTolerance' | 'status'>;

class UnpackedEstimate implements Estimate {
  readonly n: number;
  readonly failed: number;
  readonly mean: number | null;
  readonly sd: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly method: Estimate['method'];
  readonly doubt: Estimate['doubt'];
  readonly status: Estimate['status'];
  readonly enough: Estimate['enough'];

  constructor(label: EstimateLabel, number: NumberAt) {
    this.n = label.n;
    this.failed = label.failed;
    this.mean = number(0);
    this.sd = number(1);
    this.low = number(2);
    this.high = number(3);
    this.method = label.method;
    this.doubt = label.doubt;
    this.enough = label.enough;
    this.status = label.status;
  }
}

class UnpackedComparison implements Comparison {
  readonly n: number;
  readonly difference: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly ratio: number | null;
  readonly ratioLow: number | null;
  readonly ratioHigh: number | null;
  readonly verdict: Comparison['verdict'];
  readonly status: Comparison['status'];

  constructor(label: ComparisonLabel, number: NumberAt) {
    this.n = label.n;
    this.difference = number(0);
    this.low = number(1);
    this.high = number(2);
    this.ratio = number(3);
    this.ratioLow = number(4);
    this.ratioHigh = number(5);
    this.verdict = label.verdict;
    this.status = label.status;
  }
}

class UnpackedChange implements Change {
  readonly n: number;
  readonly change: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly withinTolerance: Change['withinTolerance'];
  readonly status: Change['status'];

  constructor(label: ChangeLabel, number: NumberAt) {
    this.n = label.n;
    this.change = number(0);
    this.low = number(1);
    this.high = number(2);
    this.withinTolerance = label.withinTolerance;
    this.status = label.status;
  }
}

const CHANGES: Packing<Change, ChangeLabel> = {
  width: 3,
  numbersOf: ({ change, low, high }) => [change, low, high],
  labelOf: ({ n, withinTolerance, status }) => ({ n, withinTolerance, status }),
  keyOf: ({ n, withinTolerance, status }) => `${n} ${withinTolerance} ${status}`,
  Unpacked: UnpackedChange,
};

const ESTIMATES: Packing<Estimate, EstimateLabel> = {
  width: 4,
  numbersOf: ({ mean, sd, low, high }) => [mean, sd, low, high],
  labelOf: ({ n, failed, method, doubt, status, enough }) => ({ n, failed, method, doubt, status, enough }),
  keyOf: ({ n, failed, method, doubt, status, enough }) => `${n} ${failed} ${method} ${doubt} ${status} ${enough}`,
  Unpacked: UnpackedEstimate,
};

const COMPARISONS: Packing<Comparison, ComparisonLabel> = {
  width: 6,
  numbersOf: ({ difference, low, high, ratio, ratioLow, ratioHigh }) => [
    difference,
    low,
    high,
    ratio,
    ratioLow,
    ratioHigh,
  ],
  labelOf: ({ n, verdict, status }) => ({ n, verdict, status }),
  keyOf: ({ n, verdict, status }) => `${n} ${verdict} ${status}`,
  Unpacked: UnpackedComparison,
};

/** Groups of rows, with a row or none for each metric. No number of a row is NaN, so NaN stands for null. */
class PackedRows<Row, Label> {
  private readonly packing: Packing<Row, Label>;
  private readonly metrics: number;
  private readonly numbers: Float64Array;
  /** Indexes into `labels`; -1 where there is no row. */
  private readonly labelIndexes: Int32Array;
  private readonly labels: Label[] = [];
  private readonly indexByLabel = new Map<string, number>();
  private size = 0;

  constructor(packing: Packing<Row, Label>, groups: number, metrics: number) {
    this.packing = packing;
    this.metrics = metrics;
    this.numbers = new Float64Array(groups * metrics * packing.width);
    this.labelIndexes = new Int32Array(groups * metrics);
  }

  /** Returns the place of the group's first row. */
  add(rows: readonly (Row | undefined)[]): number {
    const { width, numbersOf } = this.packing;
    for (const row of rows) {
      const place = this.size++;
      this.labelIndexes[place] = row === undefined ? -1 : this.labelIndexOf(row);
      if (row === undefined) continue;
      const numbers = numbersOf(row);
      for (let at = 0; at < width; at++) this.numbers[place * width + at] = numbers[at] ?? Number.NaN;
    }
    return this.size - rows.length;
  }

  groupAt(first: number): (Row | undefined)[] {
    const { width, Unpacked } = this.packing;
    const rows: (Row | undefined)[] = [];
    let place = first;
    const number = (at: number): number | null => {
      const value = this.numbers[place * width + at];
      return Number.isNaN(value) ? null : value;
    };
    for (; place < first + this.metrics; place++) {
      const index = this.labelIndexes[place];
      rows.push(index < 0 ? undefined : new Unpacked(this.labels[index], number));
    }
    return rows;
  }

  private labelIndexOf(row: Row): number {
    const key = this.packing.keyOf(row);
    let index = this.indexByLabel.get(key);
    if (index === undefined) {
      index = this.labels.push(this.packing.labelOf(row)) - 1;
      this.indexByLabel.set(key, index);
    }
    return index;
  }
}

interface Tables {
  readonly estimates: PackedRows<Estimate, EstimateLabel>;
  readonly comparisons: PackedRows<Comparison, ComparisonLabel>;
}

class PackedResult implements PointResult {
  readonly point: Point;
  readonly stability: Stability;
  readonly start: PointSummary['start'];
  readonly pairingGain?: number;
  readonly fingerprint: number;
  readonly tailWeight?: number;
  readonly failure?: FailedReplications;
  readonly abandonment?: FailedReplications;
  private readonly tables: Tables;
  private readonly firstEstimate: number;
  private readonly firstComparison?: number;

  constructor(tables: Tables, result: PointResult) {
    this.point = result.point;
    this.stability = result.stability;
    this.start = result.start;
    this.tailWeight = result.tailWeight;
    this.pairingGain = result.pairingGain;
    this.fingerprint = result.fingerprint;
    this.failure = result.failure;
    this.abandonment = result.abandonment;
    this.tables = tables;
    this.firstEstimate = tables.estimates.add(result.estimates);
    this.firstComparison = result.comparisons && tables.comparisons.add(result.comparisons);
  }

  get estimates(): PointResult['estimates'] {
    return this.tables.estimates.groupAt(this.firstEstimate);
  }

  get comparisons(): PointResult['comparisons'] {
    return this.firstComparison === undefined ? undefined : this.tables.comparisons.groupAt(this.firstComparison);
  }
}

/**
 * Makes room for one result at each point, and returns what packs a result into it. A packed result unpacks its
 * estimates and comparisons whenever they are read, so spreading it does not copy them.
 */
export function resultPacker({ points, metrics }: StudyDescription): (result: PointResult) => PointResult {
  const compared = points.reduce((count, { baseline }) => count + Number(baseline !== undefined), 0);
  const tables: Tables = {
    estimates: new PackedRows(ESTIMATES, points.length, metrics.length),
    comparisons: new PackedRows(COMPARISONS, compared, metrics.length),
  };
  return (result) => new PackedResult(tables, result);
}

export interface ChangeStore {
  set(point: number, changes: readonly (Change | undefined)[]): void;
  at(point: number): readonly (Change | undefined)[];
}

/** Makes room for the changes of each point that has a nominal point. */
export function changeStore({ points, metrics }: StudyDescription): ChangeStore {
  const count = points.reduce((sum, { nominal }) => sum + Number(nominal !== undefined), 0);
  const rows = new PackedRows(CHANGES, count, metrics.length);
  const firsts = new Int32Array(count && points.length).fill(-1);
  return {
    set(point, changes) {
      firsts[point] = rows.add(changes);
    },
    at: (point) => (firsts[point] >= 0 ? rows.groupAt(firsts[point]) : []),
  };
}
