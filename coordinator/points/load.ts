/** From a study file to its points. Whatever is wrong with one is found here, before any work. */

import { preparingSeconds } from '../../support/timeouts.ts';
import { valuesAt } from '../planners/optimize/designs.ts';
import { PLANNER_SECTIONS, type StoredStudy } from '../planners/sections.ts';
import { axisNames, givenAt, settingsAt } from '../study/grid.ts';
import type { ResolvedPoint } from '../study/point-resolver.ts';
import { type CheckedStudy, readStudy, type StudyOverrides, type StudySource } from '../study/read-study.ts';
import { DesignResolver } from './design-resolver.ts';
import { pointCompactor } from './resolved-point.ts';
import { mapWatchfully } from './watchful.ts';

export interface LoadedStudy extends Omit<CheckedStudy<StoredStudy>, 'positions' | 'resolve' | 'fail'> {
  /** With `optimize`, each has some design filled in. */
  readonly points: readonly ResolvedPoint[];
  readonly designs?: DesignResolver;
}

/** For the check of one point, in a study that has no `timeout`. */
const CHECKING_SECONDS = 600;

export async function loadStudy(
  file: StudySource,
  overrides: StudyOverrides = {},
  signal?: AbortSignal,
): Promise<LoadedStudy> {
  const { positions, resolve, fail, ...loaded } = await readStudy(file, overrides, PLANNER_SECTIONS);
  const { study } = loaded;
  const limitSeconds = study.timeout === undefined ? CHECKING_SECONDS : preparingSeconds(study.timeout);
  const onLimit = (position: number): never => {
    const point = settingsAt(givenAt(study, position), axisNames(study)).join(', ') || 'the point';
    return fail(
      `checking ${point} did not end within ${limitSeconds} s. Look for an endless loop in your check or policy, or raise timeout.`,
    );
  };
  if (study.optimize === undefined) {
    const compact = pointCompactor(study);
    const resolveAt = (position: number): ResolvedPoint => compact(resolve(givenAt(study, position)), position);
    return { ...loaded, points: await mapWatchfully(positions, resolveAt, { signal, limitSeconds, onLimit }) };
  }
  const { over } = study.optimize;
  const designs = new DesignResolver((track, choice) =>
    resolve({ ...givenAt(study, positions[track]), ...valuesAt(over, choice) }),
  );
  const starts = await mapWatchfully([...positions.keys()], (track) => designs.start(track, over), {
    signal,
    limitSeconds,
    onLimit: (track) => onLimit(positions[track]),
  });
  study.optimize.starts = starts;
  return { ...loaded, designs, points: starts.map((choice, track) => designs.resolve(track, choice) as ResolvedPoint) };
}
