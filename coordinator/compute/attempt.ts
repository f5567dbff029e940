/** Chooses the attempt that a command's rows go into: an earlier one whose rows still hold, or else a new one. */

import type { Executor } from '../../workers/executor.ts';
import type { Slice } from '../../workers/shard.ts';
import type { ModelSettings } from '../dispatch/in-flight.ts';
import type { Change, Recheck } from '../dispatch/recheck.ts';
import { recheckSample } from '../dispatch/recheck.ts';
import type { LoadedStudy } from '../points/load.ts';
import type { LogIndex } from '../store/log-index.ts';
import { type Manifest, manifestOf } from '../store/manifest.ts';
import { Campaign } from './campaign.ts';

/** Undoing a change finds its rows again, if they are among so many of the latest attempts. */
const MAX_CANDIDATES = 5;

export interface ChosenAttempt {
  readonly manifest: Manifest;
  readonly campaign: Campaign;
  /** Why the rows of the latest attempt are not used, as a phrase. */
  readonly change?: string;
  /** The replication that showed that change. It may also have shown that the model is not deterministic. */
  readonly doubted?: Slice;
}

/** The attempts under this code that may go on, latest first. */
export function openAttempts({ scenario }: LoadedStudy, index: LogIndex): number[] {
  const first = scenario.reusable ? 0 : index.nextAttempt;
  const started = index.starts.flatMap(({ code, attempt = -1 }) =>
    code === scenario.identity && attempt >= first ? attempt : [],
  );
  return [...new Set([...started.reverse(), first])].slice(0, MAX_CANDIDATES);
}

export function attemptOf(loaded: LoadedStudy, index: LogIndex, attempt: number): ChosenAttempt {
  const manifest = manifestOf(loaded, attempt);
  return { manifest, campaign: new Campaign(loaded, manifest, index) };
}

function phraseOf(change: Change, campaign: Campaign): string {
  if ('read' in change) return `the ${change.read}`;
  return `something that the model takes from outside the study (replication ${change.replication} of ${campaign.describe(change.key)} ${change.change})`;
}

/** For a model with code of the user's, which may read what no key covers. */
export async function checkedAttempt(
  loaded: LoadedStudy,
  model: ModelSettings,
  index: LogIndex,
  recheck: Recheck,
  executor: () => Promise<Executor>,
): Promise<ChosenAttempt> {
  const candidates = openAttempts(loaded, index).map((attempt) => {
    const candidate = attemptOf(loaded, index, attempt);
    const wanted = candidate.campaign.demands();
    return { candidate, wanted, sample: recheckSample(wanted, Object.keys(model.policies), index) };
  });
  // An attempt that has none of the wanted rows holds in any case, so it comes last.
  candidates.sort((a, b) => Number(a.sample.length === 0) - Number(b.sample.length === 0));
  let change: string | undefined;
  let differing: { at: number; replication: number } | undefined;
  for (const { candidate, wanted, sample } of candidates) {
    const reads = index.readsOf({ code: loaded.scenario.identity, attempt: candidate.manifest.attempt });
    const compares = model.repeatable && sample.length > 0;
    if (!compares && reads.size === 0) return { ...candidate, change };
    const toRun = compares ? sample : [{ ...wanted[0], count: 1, msEach: 0, command: 0 }];
    const found = await recheck.run(await executor(), toRun, reads);
    if (found === undefined) return { ...candidate, change };
    change ??= phraseOf(found, candidate.campaign);
    if ('key' in found)
      differing ??= { at: wanted.findIndex(({ point }) => point.key === found.key), replication: found.replication };
  }
  const unused = index.starts.reduce((next, { attempt = 0 }) => Math.max(next, attempt + 1), index.nextAttempt);
  const fresh = attemptOf(loaded, index, unused);
  const point = differing && fresh.campaign.demands()[differing.at]?.point;
  return { ...fresh, change, doubted: differing && point && { point, from: differing.replication, count: 1 } };
}
