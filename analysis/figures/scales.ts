/** Chooses linear or logarithmic scales, so that one large value does not flatten all the others. */
import { max, min, quantile } from 'simple-statistics';
import { groupBy } from '../../support/collections.ts';
import { decadeOf } from '../../support/wording.ts';
import type { Mark, Reading } from './layout.ts';

export interface ScaleChoice {
  readonly scale: Record<string, unknown>;
  readonly axis: Record<string, unknown>;
  /** What the axis title adds. */
  readonly suffix: string;
  /** The lowest value that the scale can show. */
  readonly floor: number;
  /** The panels do not share the scale. */
  readonly perPanel?: boolean;
}

/** A scale turns logarithmic when the largest value is this many times the lower quartile. */
const WIDE_RANGE = 4;
const MAX_TICKS = 9;
const ROUNDING = 1e-11;

export const LINEAR: ScaleChoice = {
  scale: { zero: false, nice: true },
  axis: { tickCount: 6 },
  suffix: '',
  floor: -Infinity,
};

const TICK_LABEL =
  "format(datum.value, datum.value && (abs(datum.value) < 1e-4 || abs(datum.value) >= 1e9) ? '~e' : ',~r')";

/** Round numbers from `low` to `high`, both positive: 1, 2, 5, 10, ... or, over a wide range, powers of ten. */
function logTicks(low: number, high: number): number[] {
  const first = decadeOf(low);
  const decades = decadeOf(high) - first + 1;
  const ticksOf = (mantissas: number[], stride = 1): number[] =>
    Array.from({ length: Math.ceil(decades / stride) }, (_, step) => first + step * stride)
      .flatMap((decade) => mantissas.map((mantissa) => Number(`${mantissa}e${decade}`)))
      .filter((tick) => tick >= low && tick <= high);
  const finestFirst = [ticksOf([1, 1.5, 2, 3, 4, 6, 8]), ticksOf([1, 2, 5]), ticksOf([1, 3])];
  return finestFirst.find(({ length }) => length <= MAX_TICKS) ?? ticksOf([1], Math.ceil(decades / MAX_TICKS));
}

function logarithmic(low: number, high: number, ticks: number[]): ScaleChoice {
  return {
    scale: { type: 'log', domain: [low, high], nice: false },
    axis: { values: ticks, labelExpr: TICK_LABEL },
    suffix: ', log scale',
    floor: low,
  };
}

export function metricScale(marks: readonly (Partial<Reading> & Pick<Reading, 'mean'>)[]): ScaleChoice {
  const spans = marks.flatMap(({ mean, low, high }) => (mean === null ? [] : [[mean, low ?? mean, high ?? mean]]));
  const means = spans.map(([mean]) => mean);
  // Going by the intervals' far ends keeps noise around zero from looking like a wide range.
  const sizes = spans.map((span) => max(span.map(Math.abs))).filter((size) => size > 0);
  // A single value has no range to draw an axis from, and nor do values that differ only by rounding.
  if (spans.length > 0 && spans.flat().every((value) => Math.abs(value - means[0]) <= ROUNDING * Math.abs(means[0])))
    return { ...LINEAR, scale: { domain: [Math.min(0, 1.2 * means[0]), Math.max(0, 1.2 * means[0] || 1)] } };
  if (sizes.length < 2) return LINEAR;
  const typical = sizes.length < 5 ? min(sizes) : quantile(sizes, 0.25);
  // A scale through zero is harder to read, so it takes a wider range to earn one.
  if (max(sizes) < (min(means) > 0 ? 1 : 3) * WIDE_RANGE * typical) return LINEAR;
  const [least, most] = [min(spans.flat()), max(spans.flat())];
  if (min(means) > 0) {
    const [low, high] = [Math.max(least, min(means) / 3) / 1.15, most * 1.15];
    return logarithmic(low, high, logTicks(low, high));
  }
  // Zeros and negative values have no logarithm: this scale is linear up to `constant` and logarithmic beyond.
  const constant = Number(`1e${Math.max(decadeOf(typical), decadeOf(max(sizes)) - 4)}`);
  const beyond = (end: number): number[] =>
    end < constant ? [] : logTicks(constant, Math.max(-least, most)).filter((tick) => tick <= end);
  return {
    scale: { type: 'symlog', constant, domain: [Math.min(0, least * 1.15), Math.max(0, most * 1.15)], nice: false },
    axis: { values: [...beyond(-least).map((tick) => -tick), 0, ...beyond(most)], labelExpr: TICK_LABEL },
    suffix: ', symmetric log scale',
    floor: -Infinity,
  };
}

/** Cuts off the intervals that reach below what a scale can show. */
export function withinScale<Item extends Reading>(marks: readonly Item[], { floor }: ScaleChoice): Item[] {
  return marks.map((mark) => ({ ...mark, low: mark.low === null ? null : Math.max(mark.low, floor) }));
}

/** Panels share a scale, which makes them easy to compare, unless they differ so much in size that it would flatten some. */
export function scaleOfEachPanel(marks: readonly Mark[]): ScaleChoice | undefined {
  const drawn = marks.filter(({ mean }) => mean !== null);
  const panels = [...groupBy(drawn, ({ panel }) => panel).values()];
  const sizes = panels.map((panel) => max(panel.map(({ mean }) => Math.abs(mean ?? 0))));
  if (sizes.length < 2 || max(sizes) <= WIDE_RANGE * min(sizes)) return undefined;
  if (panels.every((panel) => metricScale(panel).scale.type === undefined))
    return { ...LINEAR, axis: { ...LINEAR.axis, format: ',.12~r' }, perPanel: true };
  if (!drawn.every(({ mean, low }) => (low ?? mean ?? 0) > 0)) return undefined;
  return {
    scale: { type: 'log', nice: false, padding: 8 },
    axis: { labelExpr: TICK_LABEL },
    suffix: ', log scale',
    floor: 0,
    perPanel: true,
  };
}

/** The scale of a swept parameter: logarithmic if its values are spaced more evenly that way. */
export function parameterScale(levels: readonly number[], integer: boolean): ScaleChoice {
  const [low, high] = [min(levels), max(levels)];
  const median = quantile(levels, 0.5);
  const geometric = Math.sqrt(low) * Math.sqrt(high);
  if (low > 0 && high >= 2 * WIDE_RANGE * low && median < (geometric + (low + high) / 2) / 2) {
    return logarithmic(low / 1.08, high * 1.08, levels.length <= 7 ? [...levels] : logTicks(low, high));
  }
  const axis = { ...LINEAR.axis, ...(integer && { tickMinStep: 1 }) };
  return { ...LINEAR, scale: { zero: false, nice: false, padding: 10 }, axis };
}
