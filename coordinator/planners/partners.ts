/** A comparison uses only the replications that both points have, so a point must also meet its partners' needs. */

import { greatest, type Need } from '../../analysis/results/needs.ts';
import { groupBy } from '../../support/collections.ts';
import { canonicalJson } from '../../support/plain-data.ts';
import type { Manifest } from '../store/manifest.ts';
import { defaultsOf, givenAt, positionsOf } from '../study/grid.ts';

export type Needs = readonly (Need | undefined)[];

/** Takes the need of each point of a study, and gives the greatest among itself and those that it is set against. */
export function withPartners({ study, scenario }: Manifest, needs: Needs): Needs {
  const { compare, robustness, sweep, sample } = study;
  if ((compare === null && robustness === undefined) || needs.every((need) => need === undefined)) return needs;
  const defaults = defaultsOf(scenario.parameters);
  const positions = positionsOf(study, defaults);
  const valuesAt = (at: number): Record<string, unknown> => ({ ...defaults, ...givenAt(study, positions[at]) });
  const groupsBy = (keep: (name: string) => boolean): Iterable<number[]> =>
    groupBy(needs.keys(), (at) => canonicalJson(Object.entries(valuesAt(at)).filter(([name]) => keep(name)))).values();
  const shared = [...needs];
  const share = (from: readonly number[], to: readonly number[]): void => {
    const need = greatest(from.map((at) => needs[at]));
    for (const at of to) shared[at] = greatest([shared[at], need]);
  };
  if (compare !== null) {
    const crossed = [...sweep.map(({ name }) => name), ...(sample?.names ?? [])];
    // Where the rows of `points` name the contenders, each row may set parameters of its own.
    const separates = (name: string): boolean =>
      crossed.includes(compare.by) ? name !== compare.by : crossed.includes(name);
    for (const group of groupsBy(separates)) share(group, group);
  }
  if (robustness !== undefined) {
    for (const curve of groupsBy((name) => name !== robustness.along)) {
      const nominal = curve.filter((at) => valuesAt(at)[robustness.along] === robustness.nominal);
      share(curve, nominal);
      share(nominal, curve);
    }
  }
  return shared;
}
