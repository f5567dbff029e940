/**
 * Portable maths. `Math.log`, `Math.exp` and `Math.pow` (`**` too) differ in the last bit between processors and
 * between Node versions. These are written in plain JavaScript arithmetic, so they give the same bits everywhere, as
 * do `+ - * /`, `Math.sqrt` and the rounding functions.
 */
import stdlibCos from '@stdlib/math-base-special-cos';
import stdlibExp from '@stdlib/math-base-special-exp';
import stdlibExpm1 from '@stdlib/math-base-special-expm1';
import stdlibGamma from '@stdlib/math-base-special-gamma';
import stdlibGammaln from '@stdlib/math-base-special-gammaln';
import stdlibLn from '@stdlib/math-base-special-ln';
import stdlibLog1p from '@stdlib/math-base-special-log1p';
import stdlibPow from '@stdlib/math-base-special-pow';
import stdlibSin from '@stdlib/math-base-special-sin';

/**
 * The natural logarithm, with the same bits on every platform.
 *
 * @example ln(Math.E) // 1
 */
export const ln: (x: number) => number = stdlibLn;
/**
 * ln(1 + x), accurate for a small x.
 *
 * @example log1p(1e-20) // 1e-20
 */
export const log1p: (x: number) => number = stdlibLog1p;
/**
 * e to the power x, with the same bits on every platform.
 *
 * @example exp(0) // 1
 */
export const exp: (x: number) => number = stdlibExp;
/**
 * exp(x) - 1, accurate for a small x.
 *
 * @example expm1(1e-20) // 1e-20
 */
export const expm1: (x: number) => number = stdlibExpm1;
/**
 * A power with the same bits on every platform, in place of `**`.
 *
 * @example pow(2, 10) // 1024
 */
export const pow: (base: number, exponent: number) => number = stdlibPow;
/**
 * Γ(x), which is (x - 1)! for a whole x.
 *
 * @example gammaFunction(5) // 24
 */
export const gammaFunction: (x: number) => number = stdlibGamma;
/**
 * ln |Γ(x)|, which stays finite where Γ(x) overflows.
 *
 * @example lnGamma(1) // 0
 */
export const lnGamma: (x: number) => number = stdlibGammaln;
/**
 * The sine of an angle in radians, with the same bits on every platform.
 *
 * @example sin(Math.PI / 2) // 1
 */
export const sin: (x: number) => number = stdlibSin;
/**
 * The cosine of an angle in radians, with the same bits on every platform.
 *
 * @example cos(0) // 1
 */
export const cos: (x: number) => number = stdlibCos;
