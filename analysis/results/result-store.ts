/**
 * The estimates and comparisons of a whole study, packed. A large study has millions, and as objects they would take
 * three times the room, in a heap that the garbage collector lets grow to a multiple of what it holds.
 */

import type { Change } from './change.ts';
import type { FailedReplications } from './columns.ts';
import type { Comparison } from './comparison.ts';
import type { DescribedPoint, StudyDescription } from './study-description.ts';
import type { Estimate, PointSummary, Stability } from './summary.ts';

export interface PointResult extends PointSummary {
  readonly point: DescribedPoint;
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

/**
 * Where each member of a row is kept. `own` is a number or null that differs from row to row. The `shared` members have
 * few combinations in a study, so each combination is kept once.
 */
type Packing<Row> = Readonly<Record<keyof Row, 'own' | 'shared' | 'dropped'>>;

const ESTIMATE: Packing<Estimate> = {
  n: 'shared',
  failed: 'shared',
  mean: 'own',
  sd: 'own',
  low: 'own',
  high: 'own',
  method: 'shared',
  doubt: 'shared',
  status: 'shared',
  enough: 'shared',
  // It has done its work once the status is known.
  skewness: 'dropped',
};

const COMPARISON: Packing<Comparison> = {
  n: 'shared',
  difference: 'own',
  low: 'own',
  high: 'own',
  ratio: 'own',
  ratioLow: 'own',
  ratioHigh: 'own',
  verdict: 'shared',
  status: 'shared',
};

const CHANGE: Packing<Change> = {
  n: 'shared',
  change: 'own',
  low: 'own',
  high: 'own',
  withinTolerance: 'shared',
  status: 'shared',
};

/** Groups of rows, with a row or none for each metric. No number of a row is NaN, so NaN stands for null. */
class PackedRows<Row extends object> {
  private readonly own: (keyof Row)[];
  private readonly shared: (keyof Row)[];
  private readonly metrics: number;
  private readonly numbers: Float64Array;
  /** Each is a row with one combination of the shared members, and null for its own numbers. */
  private readonly templates: Row[] = [];
  private readonly templateByKey = new Map<string, number>();
  /** Indexes into `templates`; -1 where there is no row. */
  private readonly templateIndexes: Int32Array;
  private size = 0;

  constructor(packing: Packing<Row>, groups: number, metrics: number) {
    const names = Object.keys(packing) as (keyof Row)[];
    this.own = names.filter((name) => packing[name] === 'own');
    this.shared = names.filter((name) => packing[name] === 'shared');
    this.metrics = metrics;
    this.numbers = new Float64Array(groups * metrics * this.own.length);
    this.templateIndexes = new Int32Array(groups * metrics);
  }

  /** Returns the place of the group's first row. */
  add(rows: readonly (Row | undefined)[]): number {
    const { own, numbers } = this;
    for (const row of rows) {
      const place = this.size++;
      this.templateIndexes[place] = row === undefined ? -1 : this.templateFor(row);
      if (row === undefined) continue;
      for (let at = 0; at < own.length; at++)
        numbers[place * own.length + at] = (row[own[at]] as number | null) ?? Number.NaN;
    }
    return this.size - rows.length;
  }

  groupAt(first: number): (Row | undefined)[] {
    const rows: (Row | undefined)[] = [];
    for (let place = first; place < first + this.metrics; place++) rows.push(this.rowAt(place));
    return rows;
  }

  private rowAt(place: number): Row | undefined {
    const { own, numbers } = this;
    const index = this.templateIndexes[place];
    if (index < 0) return undefined;
    // A copy and no literal with members. If a collection happens to find most objects of such a literal alive, the
    // engine puts all later ones in the old generation, where the millions of an export pile up.
    const row: Record<keyof Row, unknown> = { ...this.templates[index] };
    for (let at = 0; at < own.length; at++) {
      const value = numbers[place * own.length + at];
      if (!Number.isNaN(value)) row[own[at]] = value;
    }
    return row as Row;
  }

  private templateFor(row: Row): number {
    let key = '';
    for (const name of this.shared) key += `${row[name]} `;
    let index = this.templateByKey.get(key);
    if (index === undefined) {
      const members = [...this.shared.map((name) => [name, row[name]]), ...this.own.map((name) => [name, null])];
      index = this.templates.push(Object.fromEntries(members)) - 1;
      this.templateByKey.set(key, index);
    }
    return index;
  }
}

interface Tables {
  readonly estimates: PackedRows<Estimate>;
  readonly comparisons: PackedRows<Comparison>;
}

class PackedResult implements PointResult {
  readonly point: DescribedPoint;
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
    estimates: new PackedRows(ESTIMATE, points.length, metrics.length),
    comparisons: new PackedRows(COMPARISON, compared, metrics.length),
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
  const rows = new PackedRows(CHANGE, count, metrics.length);
  const firsts = new Int32Array(count && points.length).fill(-1);
  return {
    set(point, changes) {
      firsts[point] = rows.add(changes);
    },
    at: (point) => (firsts[point] >= 0 ? rows.groupAt(firsts[point]) : []),
  };
}
