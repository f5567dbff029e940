/** Events of one size that a replication meets by chance. */
export interface RareEvents {
  /** How many it is expected to meet. */
  readonly count: number;
  /** What each adds to a metric, roughly. */
  readonly size: number;
}

/**
 * How many events of one size would skew a metric as much as these events of several sizes do. Many small events then
 * cannot stand in for the few large ones that decide the mean.
 *
 * A sum of Poisson counts times sizes has the cumulants k_r = Σ count × size^r, and so the squared skewness k_3² /
 * k_2³. For one size that is 1 / count. By Hölder's inequality, the result is never above the sum of the counts.
 *
 * @example disturbance('failures', equivalentCount([{ count: 5, size: 10 }, { count: 0.01, size: 3600 }]));
 */
export function equivalentCount(kinds: readonly RareEvents[]): number {
  const possible = kinds.filter(({ count, size }) => count > 0 && size > 0);
  const largest = possible.reduce((most, { size }) => Math.max(most, size), 0);
  let second = 0;
  let third = 0;
  for (const { count, size } of possible) {
    const share = size / largest;
    second += count * share * share;
    third += count * share * share * share;
  }
  return third === 0 ? 0 : second * (second / third) * (second / third);
}
