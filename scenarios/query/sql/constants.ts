/** Works out arithmetic on constants, so that `DATE '1994-01-01' + INTERVAL '1' YEAR` can bound a range. */
import { toNumber } from '../../kernel/index.ts';
import { addMonths, parseDate } from '../dates.ts';
import { fail, shortened } from '../errors.ts';
import type { Call, Constant, Syntax } from './syntax.ts';

const FURTHEST_DAY = 3_000_000;

export function numberConstant(value: number): Constant {
  if (!Number.isFinite(value)) fail('a constant is too large, or divides by zero. Correct it');
  return { kind: 'constant', type: 'number', value };
}

function dateConstant(value: number): Constant {
  if (!(Math.abs(value) < FURTHEST_DAY)) fail('a date lies thousands of years away. Correct its interval');
  return { kind: 'constant', type: 'date', value };
}

/** A date or a number may be given as text. */
export function valueAs(type: 'date' | 'number', constant: Constant): number | undefined {
  if (constant.type === type) return constant.value;
  if (constant.type !== 'string') return undefined;
  if (type === 'date') return parseDate(constant.value);
  return toNumber(constant.value);
}

const daysOf = (constant: Constant): number =>
  valueAs('date', constant) ?? fail(`${shortened(String(constant.value))} is no date. Write it as '1995-03-15'`);

const ARITHMETIC = new Map<string, (a: number, b: number) => number>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
]);

const SHIFTS = new Map<string, (days: number, amount: number) => number>([
  ['interval year', (days, years) => addMonths(days, 12 * years)],
  ['interval month', addMonths],
  ['interval day', (days, more) => days + more],
  ['interval hour', (days, hours) => days + hours / 24],
  ['interval minute', (days, minutes) => days + minutes / 1440],
  ['interval second', (days, seconds) => days + seconds / 86_400],
  ['add_months', addMonths],
  ['date_add', (days, more) => days + more],
  ['date_sub', (days, fewer) => days - fewer],
]);

function shifted(date: Syntax, by: string, amount: Syntax | undefined, sign: number): Constant | undefined {
  const shift = SHIFTS.get(by);
  if (shift === undefined || date.kind !== 'constant' || amount?.kind !== 'constant') return undefined;
  const value = valueAs('number', amount);
  return value === undefined ? undefined : dateConstant(shift(daysOf(date), sign * value));
}

const plusInterval = (date: Syntax, interval: Syntax, sign: number): Constant | undefined =>
  interval.kind === 'call' && interval.name.startsWith('interval')
    ? shifted(date, interval.name, interval.args[0], sign)
    : undefined;

function constantOf({ name, args }: Call): Constant | undefined {
  const [a, b] = args;
  if (args.length === 1 && a.kind === 'constant') {
    if (['date', 'to_date', 'cast as date'].includes(name)) return dateConstant(Math.floor(daysOf(a)));
    if (name === 'timestamp' || name === 'cast as timestamp') return dateConstant(daysOf(a));
    const value = valueAs('number', a);
    if (value === undefined) return undefined;
    if (name === 'negate') return numberConstant(-value);
    if (/^cast as (decimal|double|float|numeric)$/.test(name)) return numberConstant(value);
    if (/^cast as \w*int(eger)?$/.test(name)) return numberConstant(Math.trunc(value));
  }
  if (args.length !== 2) return undefined;
  const operate = ARITHMETIC.get(name);
  if (name === 'date_add' || name === 'date_sub')
    return plusInterval(a, b, name === 'date_add' ? 1 : -1) ?? shifted(a, name, b, 1);
  if (operate === undefined) return shifted(a, name, b, 1);
  if (a.kind === 'constant' && b.kind === 'constant' && b.type === 'number') {
    if (a.type === 'number') return numberConstant(operate(a.value, b.value));
    if (a.type === 'date' && (name === '+' || name === '-')) return dateConstant(operate(a.value, b.value));
  }
  if (name === '+') return plusInterval(a, b, 1) ?? plusInterval(b, a, 1);
  return name === '-' ? plusInterval(a, b, -1) : undefined;
}

export const folded = (expression: Call): Syntax => constantOf(expression) ?? expression;
