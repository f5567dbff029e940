import { ln, type Stream, type StreamFamily, type StreamSource } from '../../kernel/index.ts';
import type { Stage } from './job.ts';
import type { EngineSettings } from './parameters.ts';
import type { Task } from './task.ts';

/**
 * A lognormal draw with mean 1 and this coefficient of variation.
 *
 * @example const runFactor = unitLognormal(stream('run'), 0.1);
 */
export function unitLognormal(draws: Stream, cv: number): number {
  return withVariance(draws, ln(1 + cv * cv));
}

const withVariance = (draws: Stream, variance: number): number =>
  variance === 0 ? 1 : draws.lognormal(-variance / 2, Math.sqrt(variance));

/**
 * Every draw of the engine, keyed by (job, stage, task, attempt) or by node. A family takes two indexes, so a stage
 * draws two words, and its tasks and attempts count on from those.
 */
export class RandomDraws {
  private readonly settings: EngineSettings;
  private readonly runFactor: number;
  private readonly logVariance: number;
  private readonly stages: StreamFamily;
  private readonly blocks: StreamFamily;
  private readonly attempts: StreamFamily;
  private readonly slowNodes: StreamFamily;
  private readonly upTimes: StreamFamily;

  constructor(stream: StreamSource, settings: EngineSettings, runFactor: number) {
    this.settings = settings;
    this.runFactor = runFactor;
    this.logVariance = ln(1 + settings.taskCv * settings.taskCv);
    this.stages = stream.family('stages');
    this.blocks = stream.family('blocks');
    this.attempts = stream.family('attempts');
    this.slowNodes = stream.family('slow nodes');
    this.upTimes = stream.family('up-times');
  }

  key(stage: Stage): void {
    const draws = this.stages.at(stage.job.id, stage.spec.key ?? stage.index);
    stage.taskKey = draws.next();
    stage.attemptKey = draws.next();
  }

  ofBlock(task: Task): Stream {
    return this.of(this.blocks, task, 0);
  }

  /** The factor on the demands of the task's next attempt. */
  factor(task: Task, node: number): number {
    const { stragglerProbability, stragglerSlowdown, slowNodeFraction, slowNodeFactor } = this.settings;
    const { spec } = task.stage;
    const draws = this.of(this.attempts, task, task.attempts);
    let factor = draws.uniform() < stragglerProbability ? this.runFactor * stragglerSlowdown : this.runFactor;
    factor *= spec.noise ? spec.noise(draws, task.index, task.attempts) : withVariance(draws, this.logVariance);
    if (slowNodeFraction > 0 && this.slowNodes.at(node).uniform() < slowNodeFraction) factor *= slowNodeFactor;
    if (!(factor >= 0 && factor < Infinity)) throw new RangeError(`${task.name} drew the noise factor ${factor}`);
    return factor;
  }

  upTime(node: number, failures: number): number {
    return this.upTimes.at(node, failures).exponential(this.settings.nodeMtbf);
  }

  private of(family: StreamFamily, { stage, index }: Task, attempt: number): Stream {
    return family.at((stage.taskKey + index) >>> 0, (stage.attemptKey + attempt) >>> 0);
  }
}
