/** The M5 model tree (Quinlan 1992; Wang and Witten 1997): a regression tree with a linear model in every node. */
import { sum } from '../kernel/index.ts';
import { type Example, fitLinear, type LinearModel } from './least-squares.ts';

const MIN_ROWS = 4;
/** A node whose deviation is under this share of the root's is not split. */
const SETTLED_SHARE = 0.05;
/** Noise makes splits peel off a few rows at a time, which would take quadratic time. */
const DEEPEST = 64;

interface Cut {
  readonly feature: number;
  readonly threshold: number;
}

/** A node of a model tree: its linear model, and its split unless it is a leaf. */
export interface ModelTree {
  readonly rows: number;
  readonly model: LinearModel;
  /** The mean absolute error to expect on new rows. */
  readonly error: number;
  readonly split?: Cut & { readonly below: ModelTree; readonly above: ModelTree };
}

/** The population standard deviation of the first 1, 2, ... values, by Welford's method. */
function runningDeviations(values: readonly number[]): number[] {
  let mean = 0;
  let squares = 0;
  return values.map((value, index) => {
    const step = value - mean;
    mean += step / (index + 1);
    squares += step * (value - mean);
    return Math.sqrt(squares / (index + 1));
  });
}

const deviationOf = (examples: readonly Example[]): number =>
  runningDeviations(examples.map(({ y }) => y))[examples.length - 1];

/** The cut that most reduces the size-weighted deviation. A tie goes to the first feature and the lowest threshold. */
function bestCut(examples: readonly Example[], deviation: number): Cut | undefined {
  const count = examples.length;
  let best: Cut | undefined;
  let least = count * deviation;
  for (const feature of examples[0].x.keys()) {
    const sorted = examples.toSorted((a, b) => a.x[feature] - b.x[feature]);
    const targets = sorted.map(({ y }) => y);
    const fromBelow = runningDeviations(targets);
    const fromAbove = runningDeviations(targets.toReversed());
    for (let below = MIN_ROWS; below <= count - MIN_ROWS; below++) {
      const threshold = (sorted[below - 1].x[feature] + sorted[below].x[feature]) / 2;
      const weighted = below * fromBelow[below - 1] + (count - below) * fromAbove[count - below - 1];
      if (weighted >= least || threshold >= sorted[below].x[feature]) continue;
      best = { feature, threshold };
      least = weighted;
    }
  }
  return best;
}

function leafOf(examples: readonly Example[]): ModelTree {
  const model = fitLinear(examples);
  const rows = examples.length;
  const coefficients = examples[0].x.length + 1;
  const penalty = rows > coefficients ? (rows + coefficients) / (rows - coefficients) : 10;
  return { rows, model, error: (penalty * sum(examples.map(({ x, y }) => Math.abs(y - model(x))))) / rows };
}

function grow(examples: readonly Example[], settled: number, depth: number): ModelTree {
  const leaf = leafOf(examples);
  const deviation = deviationOf(examples);
  const cut = deviation < settled || depth === DEEPEST ? undefined : bestCut(examples, deviation);
  if (cut === undefined) return leaf;
  const [below, above] = [true, false].map((side) =>
    grow(
      examples.filter(({ x }) => x[cut.feature] <= cut.threshold === side),
      settled,
      depth + 1,
    ),
  );
  const error = (below.rows * below.error + above.rows * above.error) / leaf.rows;
  return leaf.error <= error + 1e-9 ? leaf : { ...leaf, error, split: { ...cut, below, above } };
}

/**
 * Grows and prunes a tree. There must be at least one example.
 *
 * @example const tree = fitModelTree([{ x: [1], y: 2 }, { x: [2], y: 4 }]);
 */
export const fitModelTree = (examples: readonly Example[]): ModelTree =>
  grow(examples, SETTLED_SHARE * deviationOf(examples), 0);

/**
 * The tree's value for the features `x`. On the way back from the leaf, each node's own model counts as `smoothing`
 * rows.
 *
 * @example predict(tree, [1.5], 15)
 */
export function predict({ model, split }: ModelTree, x: readonly number[], smoothing: number): number {
  if (split === undefined) return model(x);
  const child = x[split.feature] <= split.threshold ? split.below : split.above;
  return (child.rows * predict(child, x, smoothing) + smoothing * model(x)) / (child.rows + smoothing);
}
