/** The ranges of a sweep: { from, to, step } and { from, to, count, scale }. */

import { exp, ln } from '../../scenarios/kernel/math.ts';
import type { Entry } from '../entries/entry.ts';
import { number, whole } from '../entries/schema.ts';
import { type Parameter, takesWholeNumbers } from '../scenario/parameters.ts';

export const RANGE = {
  from: number('The first value.'),
  to: number('The last value.'),
  step: number('The distance between values.'),
  count: whole('The number of values, in place of step.', 2, Number.MAX_SAFE_INTEGER),
  scale: { description: 'How the values are spaced.', enum: ['linear', 'log'], default: 'linear' },
} as const;

/** Counted first and listed later, so that a sweep that is too large is refused before it is expanded. */
interface Range {
  readonly count: number;
  values(): number[];
  readonly warning?: string;
}

const EXAMPLE = '{ from: 0.5, to: 0.9, step: 0.1 } or { from: 1, to: 100, count: 5, scale: log }';

/** Inner values of a counted range keep this many digits, so that 1 to 100 in three steps gives exactly 10. */
const DIGITS = 12;

/** The shortest decimal that reads back as `value`, as digits × 10^exponent. */
function decimalOf(value: number): { digits: bigint; exponent: number } {
  const [mantissa, power] = value.toExponential().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}

/** Steps in decimal arithmetic, in which 0.1 + 0.2 is 0.3. */
function stepped(from: number, to: number, stepEntry: Entry): Range {
  const step = stepEntry.number('a number other than 0', (value) => value !== 0);
  if (Math.sign(to - from) === -Math.sign(step)) {
    stepEntry.fail(
      `a step of ${step} leads away from the end: from ${from}, it never reaches ${to}. Swap from and to, or use a step of ${-step}.`,
    );
  }
  const decimals = [from, to, step].map(decimalOf);
  const exponent = Math.min(...decimals.map((decimal) => decimal.exponent));
  const [first, end, stride] = decimals.map((decimal) => decimal.digits * 10n ** BigInt(decimal.exponent - exponent));
  const steps = (end - first) / stride;
  const valueAt = (index: bigint): number => Number(`${first + index * stride}e${exponent}`);
  const [count, last] = [Number(steps) + 1, valueAt(steps)];
  const warning =
    last === to ? undefined : `${stepEntry.place}: steps of ${step} from ${from} end at ${last}, short of ${to}.`;
  return { count, values: () => Array.from({ length: count }, (_, index) => valueAt(BigInt(index))), warning };
}

/** The number that lies a `share` of the way from `from` to `to`. */
export const interpolate = (from: number, to: number, share: number, logarithmic: boolean): number =>
  logarithmic ? exp(ln(from) + share * (ln(to) - ln(from))) : from + share * (to - from);

function spaced(from: number, to: number, count: number, logarithmic: boolean, integer: boolean): Range {
  const valueAt = (index: number): number => {
    if (index === 0 || index === count - 1) return index === 0 ? from : to;
    const value = interpolate(from, to, index / (count - 1), logarithmic);
    if (integer) return Math.round(value) + 0;
    // Where a range crosses zero, rounding error would leave a value such as 1e-17 in place of 0.
    return !logarithmic && Math.abs(value) < 1e-14 * Math.abs(to - from) ? 0 : Number(value.toPrecision(DIGITS));
  };
  return { count, values: () => [...new Set(Array.from({ length: count }, (_, index) => valueAt(index)))] };
}

/** For a parameter that takes only whole numbers, a counted range is rounded and its repeats are dropped. */
export function rangeOf(entry: Entry, integer: boolean): Range {
  const fields = entry.fields(Object.keys(RANGE), 'key of a range', EXAMPLE);
  const required = (key: string): Entry =>
    fields.get(key) ?? entry.fail(`the range has no "${key}". Write ${EXAMPLE}.`);
  const logarithmic = fields.get('scale')?.choice(RANGE.scale.enum, 'scale') === 'log';
  const [from, to] = [required('from'), required('to')].map((end) =>
    logarithmic ? end.number('above 0 on a log scale', (value) => value > 0) : end.number(),
  );
  if (fields.has('step') && (fields.has('count') || logarithmic)) {
    entry.fail(`a range with a step takes neither a count nor a log scale. Write ${EXAMPLE}.`);
  }
  if (!fields.has('count') && !logarithmic) return stepped(from, to, required('step'));
  return spaced(from, to, required('count').within(RANGE.count), logarithmic, integer);
}

/** The values of an axis as the study gives them, before they are read as a parameter's. */
export interface PendingAxis {
  readonly name: string;
  readonly entry: Entry;
  readonly count: number;
  items(): Entry[];
}

/** `entry` holds a range, a list or a single value. */
export function pendingAxis(parameter: Parameter, entry: Entry, warn: (message: string) => void): PendingAxis {
  const { name } = parameter;
  if (!entry.isMap) {
    const items = entry.items();
    return { name, entry, count: items.length, items: () => items };
  }
  const range = rangeOf(entry, takesWholeNumbers(parameter));
  if (range.warning) warn(range.warning);
  return { name, entry, count: range.count, items: () => range.values().map((value) => entry.withValue(value)) };
}
