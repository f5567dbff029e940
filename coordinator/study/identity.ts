/** The three names of a point. */
import { hashOf } from '../../support/content.ts';
import { canonicalJson } from '../../support/plain-data.ts';
import type { PointInputs } from '../../workers/shard.ts';
import type { Study, Values } from './study.ts';

/** What, besides its parameters, decides a point's results. */
export interface Circumstances {
  /** The hash of the scenario's bundle. */
  readonly code: string;
  readonly seed: number;
  /** Counts the finished runs of a scenario that cannot repeat; always 0 for one that can. */
  readonly attempt: number;
}

/** The short id of the tables. It starts with a letter, so that no reader takes it for a number. */
export function pointId(params: Values): string {
  return `p${BigInt(`0x${hashOf(canonicalJson(params)).slice(0, 14)}`)
    .toString(36)
    .padStart(11, '0')}`;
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
