/** Writes parameter values for a program. JavaScript has one kind of number, but most languages tell 1 from 1.0. */

/** Names a parameter, or a part of one that is a map or a list: ['weights', '0']. */
export const placeOf = (keys: readonly string[]): string => JSON.stringify(keys);

/** A number that any language reads as a real one. */
export const realText = (value: number): string => String(value).replace(/^-?\d+$/, '$&.0');

/** As JSON, with a decimal point in the whole numbers at the places in `reals`. */
export function paramsJson(value: unknown, reals: ReadonlySet<string>, keys: readonly string[] = []): string {
  if (typeof value === 'number' && reals.has(placeOf(keys))) return realText(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const parts = Object.entries(value).map(([key, part]) => [key, paramsJson(part, reals, [...keys, key])]);
  return Array.isArray(value)
    ? `[${parts.map(([, json]) => json).join()}]`
    : `{${parts.map(([key, json]) => `${JSON.stringify(key)}:${json}`).join()}}`;
}
