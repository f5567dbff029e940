/** Numbers and values in messages and in `check --explain`. */

export const significant = (value: number, digits = 4): number => Number(value.toPrecision(digits));

/** To three significant digits, or the nearest whole number if it has more. */
export const rounded = (value: number): number =>
  Math.abs(value) >= 100 && Math.abs(value) < 1e15 ? Math.round(value) : significant(value, 3);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** A value from a file, short enough for a message. */
export function quote(value: unknown): string {
  const text = JSON.stringify(typeof value === 'string' ? value.slice(0, 120) : value);
  return text.length > 120 ? `${text.slice(0, 120)}...` : text;
}
