/**
 * The square of 1e-170 is 0 and that of 1e170 is infinite, so values are divided by a unit near their size before they
 * are multiplied. The unit is a power of two, which changes no digit of a result.
 */

/** 2^-1022. Below it, a double has fewer digits. */
export const SMALLEST_NORMAL = 2.2250738585072014e-308;

const bits = new DataView(new ArrayBuffer(8));
const EXPONENT_BITS = 0x7ff00000;

/** The power of two at or below |size|, and at least the smallest normal double: unitOf(-12) is 8. */
export function unitOf(size: number): number {
  bits.setFloat64(0, size);
  bits.setUint32(0, bits.getUint32(0) & EXPONENT_BITS);
  bits.setUint32(4, 0);
  return bits.getFloat64(0) || SMALLEST_NORMAL;
}

export const unitOfLargest = (values: readonly number[]): number =>
  unitOf(values.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0));

export const squareIn = (unit: number, value: number): number => (value / unit) * (value / unit);

/** As Math.hypot, which is not portable. */
export function rootSumOfSquares(values: readonly number[]): number {
  const unit = unitOfLargest(values);
  return unit * Math.sqrt(values.reduce((sum, value) => sum + squareIn(unit, value), 0));
}
