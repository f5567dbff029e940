/** Numbers and points as people read them. Tables keep every digit; nothing here feeds them. */
import { createHash } from 'node:crypto';
import type { Axis, Cell, MetricInfo, Outline, Point } from './outline.ts';
import { valueWithoutPlaces } from './sharing.ts';

/** The power of ten of a number's first digit. */
export const decadeOf = (value: number): number => Number(value.toExponential().split('e')[1]);

const formats: Intl.NumberFormat[] = [];

/** `value` rounded at the decimal place 10^place, though never before its units. */
function roundedAt(value: number, place: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? '?' : `${value < 0 ? '−' : ''}∞`;
  const exponent = decadeOf(value);
  if (place < -9 || exponent > 14) {
    return value === 0 ? '0' : value.toExponential(Math.min(Math.max(exponent - place, 1), 15));
  }
  const digits = Math.max(0, -place);
  formats[digits] ??= new Intl.NumberFormat('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return formats[digits].format(value).replace('-', '−');
}

export const wholeNumber = (value: number): string => roundedAt(value, 0);

export const counted = (count: number, noun: string): string =>
  `${wholeNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

export const percent = (share: number): string => `${Number((100 * share).toPrecision(10))}%`;

export interface ShownEstimate {
  readonly value: string;
  /** 'low to high', or empty. */
  readonly interval: string;
}

/** Rounds an estimate and its interval at the second digit of the interval's half-width, or else to six digits. */
export function shownEstimate(value: number | null, low: number | null, high: number | null): ShownEstimate {
  if (value === null) return { value: '', interval: '' };
  if (low === null || high === null || high - low <= 1e-13 * Math.abs(value)) {
    const short = Number(value.toPrecision(6));
    const place = decadeOf(short) - Math.max(0, Math.abs(short).toExponential().indexOf('e') - 2);
    const shown = roundedAt(Math.abs(value) >= 1e6 ? value : short, place);
    return { value: shown, interval: low === null ? '' : `${shown} to ${shown}` };
  }
  // The width may overflow, and half of it may underflow.
  const place = decadeOf(Math.min(Math.max((high - low) / 2, Number.MIN_VALUE), Number.MAX_VALUE)) - 1;
  return { value: roundedAt(value, place), interval: `${roundedAt(low, place)} to ${roundedAt(high, place)}` };
}

/** A number without an interval, to so many significant digits. */
export const significant = (value: number, digits: number): string =>
  shownEstimate(Number(value.toPrecision(digits)), null, null).value;

const LONGEST_CELL = 200;
const LONGEST_SENTENCE = 4000;

export const abridged = (text: string, most = LONGEST_SENTENCE): string =>
  text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…` : text;

/** A value without the folders of its paths. If that or its length takes anything away, a hash keeps it distinct. */
export function sharedText(text: string, most = Infinity): string {
  const shown = abridged(valueWithoutPlaces(text), most);
  return shown === text ? text : `${shown} #${createHash('sha256').update(text).digest('hex').slice(0, 6)}`;
}

export function shownCell(cell: Cell): string {
  if (typeof cell === 'string') return sharedText(cell, LONGEST_CELL);
  return cell === null ? 'unset' : String(cell);
}

/** A point's parameters for a program to read. */
export const sharedSettings = (settings: Readonly<Record<string, Cell>>): Record<string, Cell> =>
  Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [name, typeof value === 'string' ? sharedText(value) : value]),
  );

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const withUnit = ({ label, unit }: Pick<Axis, 'label' | 'unit'>): string =>
  capitalised(unit ? `${label} (${unit})` : label);

/** 'policy = fifo, load = 0.5', over the axes at the given indexes or over all. */
export function placeOf({ axes }: Outline, point: Point, indexes: readonly number[] = [...axes.keys()]): string {
  return indexes.map((index) => `${axes[index].name} = ${shownCell(point.values[index])}`).join(', ');
}

/** 'fixed (interval = 600)': a name, with what the study sets for this point among the given axes. */
export function withSettings(name: string, outline: Outline, point: Point, axes: readonly number[]): string {
  const settings = placeOf(
    outline,
    point,
    axes.filter((axis) => !point.defaulted.includes(axis)),
  );
  return settings ? `${name} (${settings})` : name;
}

/** A point among those that it is compared with along the axis `by`: 'fifo' for a policy, and otherwise 'servers = 100'. */
export function contenderName(outline: Outline, point: Point, by: number, settings: readonly number[]): string {
  const name = outline.axes[by].name === 'policy' ? shownCell(point.values[by]) : placeOf(outline, point, [by]);
  return withSettings(name, outline, point, settings);
}

/** 'lower is better', or undefined for a metric with no direction. */
export const directionOf = ({ better }: MetricInfo): string | undefined =>
  better === 'lower' || better === 'higher' ? `${better} is better` : undefined;

/** 'a, b and c', cut short after `most` items. */
export function listed(items: readonly string[], most = 6): string {
  const shown =
    items.length > most ? [...items.slice(0, most - 1), `${wholeNumber(items.length - most + 1)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** What a terminal would obey, XML forbids, or reorders or breaks the line around it. Line feeds and tabs are left. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\p{Cs}\u2028-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

/** Users' text with its control characters spelt as JSON spells them. Names stay apart, and JSON keeps its meaning. */
export const printable = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The fewest and the most replications that the study asks for at any point. */
export function replicationRange({ points }: Outline): [number, number] {
  const extreme = (pick: (a: number, b: number) => number): number =>
    points.reduce((count, { replications }) => pick(count, replications), points[0]?.replications ?? 0);
  return [extreme(Math.min), extreme(Math.max)];
}
