/** Keeps rows out of the log if the model found other files or variables for them than for the rows before. */
import { IncompleteError } from '../../support/errors.ts';
import type { ShardResult } from '../../workers/shard.ts';
import type { Attempt } from '../store/records.ts';
import type { ResultLog } from './ledger.ts';

type Reads = ReadonlyMap<string, string>;

/** The first name for which a result has another digest than the one that is known. */
export const changedRead = (known: Reads, { reads = {} }: ShardResult): string | undefined =>
  Object.keys(reads).find((name) => (known.get(name) ?? reads[name]) !== reads[name]);

/** Logs what is new, before the rows that rest on it. `known` is the log's own map, which grows with each record. */
export async function admitReads(result: ShardResult, attempt: Attempt, known: Reads, log: ResultLog): Promise<void> {
  const changed = changedRead(known, result);
  if (changed !== undefined) {
    throw new IncompleteError(
      `The model reads the ${changed}, which is not the same on ${result.machine.host} now as it was for the earlier results. The two are not mixed. Keep it the same on every worker while the study runs, or make it a parameter.`,
    );
  }
  const fresh = Object.entries(result.reads ?? {}).filter(([name]) => !known.has(name));
  if (fresh.length > 0) await log.append([{ type: 'reads', ...attempt, reads: Object.fromEntries(fresh) }]);
}
