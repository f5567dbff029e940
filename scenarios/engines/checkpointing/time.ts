/**
 * Parameters and metrics are in seconds, and simulated time is in microseconds. Planned times are then whole numbers,
 * so that their ties are exact and a run without failures adds up with no rounding error.
 */
const MICROSECONDS_PER_SECOND = 1e6;

/** ε, in microseconds: lengths that differ by no more than this count as equal. */
export const TOLERANCE = 1;

/**
 * From a parameter to simulated time.
 *
 * @example toMicroseconds(1.5) // 1_500_000
 */
export const toMicroseconds = (seconds: number): number => seconds * MICROSECONDS_PER_SECOND;
/**
 * From simulated time to a metric.
 *
 * @example toSeconds(1_500_000) // 1.5
 */
export const toSeconds = (microseconds: number): number => microseconds / MICROSECONDS_PER_SECOND;

/**
 * Seconds for people to read, to the millisecond.
 *
 * @example formatSeconds(1.23456) // '1.235 s'
 */
export const formatSeconds = (seconds: number): string => `${Number(seconds.toFixed(3))} s`;

/**
 * A simulated time for people to read.
 *
 * @example formatTime(1_500_000) // '1.5 s'
 */
export const formatTime = (microseconds: number): string => formatSeconds(toSeconds(microseconds));
