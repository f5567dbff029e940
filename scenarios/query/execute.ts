import { type Outcome, Simulation, schedulingOf } from '../engines/cluster/index.ts';
import type { RunContext } from '../kernel/index.ts';
import { fail } from './errors.ts';
import { LIMITS } from './limits.ts';
import { Sizes } from './logical/sizes.ts';
import type { QueryParameters } from './parameters.ts';
import { type PhysicalPlan, TooLarge } from './physical/compiler.ts';
import { compiled, type Planned } from './planning.ts';
import { Submission } from './submission.ts';

export interface Execution {
  readonly truth: Sizes;
  readonly plan: PhysicalPlan;
  readonly submission: Submission;
  readonly outcome: Outcome;
}

function truePlanOf(planned: Planned, truth: Sizes): PhysicalPlan {
  try {
    return compiled(planned, truth, LIMITS.trueTasks);
  } catch (error) {
    if (error instanceof TooLarge)
      fail(`at the true sizes ${error.message}. Lower estimateSigma or scaleFactor, or raise blockMb`);
    throw error;
  }
}

/** Draws the true sizes, and runs the plan on them. */
export function execute({ params, prepared, stream, trace }: RunContext<QueryParameters, Planned>): Execution {
  const { setting } = prepared;
  const truth = new Sizes(prepared.pushedDown, (predicate) =>
    stream.family(predicate).at(0).lognormal(0, params.estimateSigma),
  );
  const plan = truePlanOf(prepared, truth);
  const simulation = new Simulation({
    cluster: setting.cluster,
    settings: params,
    stream,
    trace,
    ...schedulingOf(params, stream),
  });
  const submissions: Submission[] = [];
  simulation.submit({
    name: 'query',
    arrival: 0,
    build: (job) => submissions.push(new Submission(job, plan.stages, setting, params)),
  });
  const outcome = simulation.run();
  if (outcome.unfinishedJobs > 0)
    fail(
      `the query had not ended at maxSimSeconds (${params.maxSimSeconds}). Raise that or nodeMtbf, or lower scaleFactor`,
    );
  return { truth, plan, submission: submissions[0], outcome };
}
