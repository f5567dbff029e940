/** The sets of comparisons whose intervals hold together: a baseline's contenders, by Bonferroni's inequality. */
import type { StudyDescription } from './study-description.ts';

/** The confidence that each of so many intervals needs, for all of them to hold together with `confidence`. */
export const levelOfEach = (confidence: number, intervals: number): number =>
  intervals <= 1 ? confidence : 1 - (1 - confidence) / intervals;

/** For each point, how many are compared with it. That follows from the study, never from its results. */
function familySizes({ points }: StudyDescription): Int32Array {
  const sizes = new Int32Array(points.length);
  for (const { baseline } of points) if (baseline !== undefined) sizes[baseline]++;
  return sizes;
}

export const largestFamily = (study: StudyDescription): number =>
  familySizes(study).reduce((most, size) => Math.max(most, size), 0);

/** Returns what lists, in study order, the points that refer to a point. It takes two integers for each. */
export function referrers({ points }: StudyDescription, link: 'baseline' | 'nominal'): (target: number) => number[] {
  const [first, next] = [0, 1].map(() => new Int32Array(points.length).fill(-1));
  for (let index = points.length - 1; index >= 0; index--) {
    const target = points[index][link];
    if (target !== undefined) [next[index], first[target]] = [first[target], index];
  }
  return (target) => {
    const indexes: number[] = [];
    for (let index = first[target]; index >= 0; index = next[index]) indexes.push(index);
    return indexes;
  };
}
