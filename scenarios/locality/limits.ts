/** The stated limits of size. They bound a replication's time and memory, and keep its arithmetic accurate. */
export const LIMITS = {
  servers: 1_000_000,
  replicas: 1000,
  probes: 1000,
  load: 1000,
  // Together these two stay below 2^31, so that the tasks up to the last measured one are counted in 32 bits.
  warmup: 2_000_000_000,
  tasks: 100_000_000,
  // A PANDAS score is up to backlog / (believed rate)². These three keep it within the range of single precision.
  minRate: 1e-9,
  rate: 1e9,
  estimateError: 0.999_999,
  minGeometricP: 1e-9,
  lognormalSigma: 10,
  /** The length of a run in local running times. Up to here the clock resolves a ten-thousandth of one. */
  horizon: 1e12,
} as const;

/** The most tasks that may wait at once. Each takes memory in proportion to its replicas, plus a fixed part. */
export function backlogLimit(replicas: number): number {
  return Math.floor(80_000_000 / (replicas + 2));
}
