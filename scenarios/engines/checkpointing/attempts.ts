import { exp, pow } from '../../kernel/index.ts';
import type { FailureLaw } from './failures.ts';
import type { Overheads } from './overheads.ts';
import type { FaultToleranceParameters } from './parameters.ts';
import type { Segments } from './segments.ts';

/**
 * Estimates how many attempts a task's segments take. After a failure, an attempt succeeds if the next gap outlasts the
 * restart and the longest unsaved stretch L, which has probability exp(-((R + L) / λ)^k).
 *
 * @example const attempts = estimateAttempts(segments, false, failureLaw(params), overheadsOf(params));
 */
export function estimateAttempts(segments: Segments, mirrored: boolean, law: FailureLaw, overheads: Overheads): number {
  const { work, interval, marks } = segments;
  const betweenWrites = Math.min(work, mirrored ? 2 * interval : interval) + overheads.write;
  // A policy may stop its marks early, which leaves the longest stretch at the end.
  const afterLastWrite = work - (mirrored ? marks - 1 : marks) * interval;
  const stretch = marks === 0 ? work : Math.max(betweenWrites, afterLastWrite);
  return (marks + 1) * exp(pow((overheads.restart + stretch) / law.scale, law.shape));
}

/**
 * Refuses a point whose replications would hardly ever end. The alternative, cutting long replications short, would
 * bias the mean.
 *
 * @example checkAttempts(estimateAttempts(segments, false, law, overheads), params, refuse);
 */
export function checkAttempts(
  attempts: number,
  params: FaultToleranceParameters & { readonly policy: { readonly name: string } },
  refuse: (message: string, ...parameters: (keyof FaultToleranceParameters | 'policy')[]) => never,
): void {
  const { policy, mtbf, maxAttempts, failureDistribution } = params;
  if (attempts <= maxAttempts) return;
  const estimate = Number.isFinite(attempts) ? `about ${attempts.toPrecision(3)}` : 'more than 1e+308';
  const remedy =
    failureDistribution === 'none'
      ? 'Take fewer checkpoints'
      : 'Raise mtbf, lower restartCost or checkpointCost, choose a policy or interval that suits the failure rate';
  refuse(
    `with policy ${policy.name} and mtbf ${mtbf}, one replication would take ${estimate} attempts at segments of work, ` +
      `and maxAttempts is ${maxAttempts}. ${remedy}, or raise maxAttempts if you can wait`,
    'mtbf',
    'policy',
    'interval',
    'restartCost',
    'checkpointCost',
    'maxAttempts',
  );
}
