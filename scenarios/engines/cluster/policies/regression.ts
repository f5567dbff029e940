import { exp, Fifo, ln } from '../../../kernel/index.ts';

const RIDGE = 1e-6;
const MIN_ROWS = 5;
/** Keeps a wild extrapolation finite and above 0. */
const MAX_LOGARITHM = 300;

export type Features = readonly [number, number, number];

export const featuresOf = (inputMb: number, nodes: number, reducers: number): Features => [
  ln(1 + inputMb),
  ln(Math.max(1, nodes)),
  ln(1 + reducers),
];

/** Solves the positive definite system whose rows end in their right-hand sides, by Gauss-Jordan elimination. */
function solve(rows: number[][]): number[] {
  rows.forEach((pivot, at) => {
    for (const row of rows) {
      if (row === pivot) continue;
      const multiple = row[at] / pivot[at];
      for (let column = 0; column < row.length; column++) row[column] -= multiple * pivot[column];
    }
  });
  return rows.map((row, at) => row[rows.length] / row[at]);
}

/** Locally weighted linear regression of the logarithm of a stage's time, over the latest stages. */
export class History {
  /** The features, then the target. */
  private readonly rows = new Fifo<readonly number[]>();
  private readonly capacity: number;
  private readonly bandwidth: number;

  constructor(capacity: number, bandwidth: number) {
    this.capacity = capacity;
    this.bandwidth = bandwidth;
  }

  get size(): number {
    return this.rows.size;
  }

  add(features: Features, seconds: number): void {
    if (seconds > 0) this.rows.push([...features, ln(seconds)]);
    if (this.rows.size > this.capacity) this.rows.shift();
  }

  /** In seconds, or undefined with too few rows. The intercept has no ridge, so the fit can centre the rows first. */
  predict(query: Features): number | undefined {
    if (this.size < MIN_ROWS) return undefined;
    const rows = [...this.rows];
    const target = query.length;
    const squares = rows.map((row) => query.reduce((sum, x, at) => sum + (row[at] - x) * (row[at] - x), 0));
    const nearest = squares.reduce((a, b) => Math.min(a, b));
    const weights = squares.map((square) => exp((nearest - square) / (2 * this.bandwidth * this.bandwidth)));
    const total = weights.reduce((a, b) => a + b);
    const means = rows[0].map((_, at) => rows.reduce((sum, row, index) => sum + weights[index] * row[at], 0) / total);
    const normal = query.map((_, i) =>
      means.map((_, j) => {
        let sum = i === j ? RIDGE : 0;
        for (let at = 0; at < rows.length; at++)
          sum += weights[at] * (rows[at][i] - means[i]) * (rows[at][j] - means[j]);
        return sum;
      }),
    );
    const intercept = solve(normal).reduce((sum, slope, at) => sum + slope * (query[at] - means[at]), means[target]);
    return exp(Math.max(-MAX_LOGARITHM, Math.min(MAX_LOGARITHM, intercept)));
  }
}
