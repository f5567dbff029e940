/**
 * Adds in order, with no compensation, so that every platform rounds alike.
 *
 * @example sum([1, 2, 3]) // 6
 */
export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  return total;
}
