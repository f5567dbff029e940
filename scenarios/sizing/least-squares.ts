import { sum } from '../kernel/index.ts';

/** Keeps the equations solvable where features are constant or move together. */
const RIDGE = 1e-8;

/** A row to learn from: the features `x` and the target `y`. */
export interface Example {
  readonly x: readonly number[];
  readonly y: number;
}

export type LinearModel = (x: readonly number[]) => number;

/** Least squares with an intercept, by elimination on the centred normal equations. */
export function fitLinear(examples: readonly Example[]): LinearModel {
  const meanY = sum(examples.map(({ y }) => y)) / examples.length;
  const means = examples[0].x.map((_, feature) => sum(examples.map(({ x }) => x[feature])) / examples.length);
  const size = means.length;
  const equations = means.map((_, row) =>
    Array.from({ length: size + 1 }, (_, at): number => (at === row ? RIDGE : 0)),
  );
  for (const { x, y } of examples) {
    for (let row = 0; row < size; row++) {
      const offset = x[row] - means[row];
      for (let column = 0; column < size; column++) equations[row][column] += offset * (x[column] - means[column]);
      equations[row][size] += offset * (y - meanY);
    }
  }
  // With large features, rounding can swallow the ridge. A feature that the earlier ones explain then gets no slope.
  const least = equations.map((equation, row) => 1e-13 * equation[row]);
  const usable = equations.map((pivot, row) => {
    if (pivot[row] <= least[row]) return false;
    for (const other of equations) {
      const multiple = other === pivot ? 0 : other[row] / pivot[row];
      for (let column = row; column <= size; column++) other[column] -= multiple * pivot[column];
    }
    return true;
  });
  const slopes = equations.map((equation, row) => (usable[row] ? equation[size] / equation[row] : 0));
  return (x) => slopes.reduce((y, slope, feature) => y + slope * (x[feature] - means[feature]), meanY);
}
