/** Above every key that a choice is made by. */
export const WORST_KEY = 0x7fff_ffff;

const single = new Float32Array(1);
const bits = new Int32Array(single.buffer);

/**
 * A score of 0 or more, rounded to single precision as `Math.fround` does, so that scores which differ only by
 * rounding errors tie. The result is the bit pattern: an integer that sorts as the rounded score does.
 */
export function keyOf(score: number): number {
  single[0] = score;
  return bits[0];
}
