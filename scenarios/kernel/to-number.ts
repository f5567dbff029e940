const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;

/**
 * A finite number, given as such or as decimal text, and undefined for anything else. Unlike `Number`, it takes neither
 * '' for 0 nor '0x10' for 16.
 *
 * @example
 * toNumber(' 1.5e3'); // 1500
 * toNumber('1,5'); // undefined
 */
export function toNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && DECIMAL.test(value) ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}
