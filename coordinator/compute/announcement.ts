import { counted, listed, wholeNumber } from '../../support/wording.ts';
import { totalCount } from '../../workers/shard.ts';
import type { ResultLog } from '../dispatch/result-recorder.ts';
import { type Demand, runName } from '../planners/planner.ts';
import type { Claim } from '../store/claim.ts';
import type { ChosenAttempt } from './attempt.ts';
import { changesBetween } from './changes.ts';

/** How many replications the demands ask for and the log lacks. Points with the same key share their results. */
function countMissing(demands: readonly Demand<{ key: string }>[], log: Pick<ResultLog, 'lacking'>): number {
  const asked = new Map<string, number>();
  return demands.reduce((missing, { point: { key }, from, count }) => {
    const name = runName(key, from);
    const before = asked.get(name) ?? 0;
    if (count <= before) return missing;
    asked.set(name, count);
    return missing + totalCount(log.lacking(key, { from: from + before, count: count - before }));
  }, 0);
}

/** Says what will run, and why. Returns how many replications are missing. */
export function announce(
  { previous, index }: Claim,
  { manifest, campaign, change }: ChosenAttempt,
  points: number,
  say: (message: string) => void,
): number {
  const demands = campaign.demands();
  const missing = countMissing(demands, index);
  if (index.damagedLines > 0)
    say(`The log has ${counted(index.damagedLines, 'damaged line')}. Whatever is missing for that runs again.`);
  const changes = previous ? changesBetween(previous, manifest) : [];
  if (change !== undefined) {
    say(`Changed since the last run: ${change}. Its rows stay in the log, and are not used.`);
  } else if (changes.length > 0) {
    const effect =
      missing === 0
        ? 'The log already holds the results for that.'
        : `${counted(missing, 'replication')} will run again; the old rows stay in the log.`;
    say(`Changed since the last run: ${listed(changes)}. ${effect}`);
  } else if (previous && previous.attempt !== manifest.attempt) {
    const why =
      manifest.scenario.deterministic === false
        ? 'The scenario is not deterministic'
        : 'The command declares no version';
    say(`${why} and its last run finished, so all of it runs again.`);
  }
  // Points that have the same key, as those do that differ only in another policy's parameter, are computed once.
  const wanted = countMissing(demands, { lacking: (_, span) => [span] });
  const state =
    missing === 0
      ? 'all stored already'
      : missing === wanted
        ? 'all to run'
        : `${wholeNumber(wanted - missing)} stored, ${wholeNumber(missing)} to run`;
  const mayGrow = typeof manifest.study.replications !== 'number' || manifest.study.optimize !== undefined;
  say(
    `${manifest.study.name}: ${counted(points, 'point')}, ${counted(wanted, 'replication')}${mayGrow && missing > 0 ? ' to begin with' : ''}, ${state}.`,
  );
  if (missing > 0) campaign.explainRises(say);
  return missing;
}
