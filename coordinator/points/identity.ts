/** The keys under which a point and its results are stored. */
import { hashOf } from '../../support/content.ts';
import type { PointInputs } from '../../workers/shard.ts';
import type { Study, Values } from '../study/study.ts';

/** What, besides its parameters, decides a point's results. */
export interface Circumstances {
  /** The hash of the scenario's bundle. */
  readonly code: string;
  readonly seed: number;
  /** Counts the finished runs of a scenario that cannot repeat; always 0 for one that can. */
  readonly attempt: number;
}

/** Results are stored under this. Points with the same key have the same results, so the order within a map counts. */
export function pointKey({ code, seed, attempt }: Circumstances, { params, inputs }: Omit<PointInputs, 'key'>): string {
  return hashOf(JSON.stringify([code, seed, attempt, params, inputs]));
}

/** Names a point by what the study gives, before the scenario fills in the rest: it finds the key with no scenario code. */
export function requestId({ code, seed, attempt }: Circumstances, given: Values, files: Study['files']): string {
  const contents = Object.entries(files).map(([name, hashes]) => hashes[given[name] as string]);
  return hashOf(JSON.stringify([code, seed, attempt, given, contents]));
}
