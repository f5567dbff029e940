import type { Stream } from '../../kernel/index.ts';
import type { Job, Stage } from './job.ts';

/** Part of the output of an earlier stage of the same job. Only what lies on other nodes crosses the network. */
export interface Input {
  readonly stage: Stage;
  /** The index of the one task that is read. Without it, every task is, in proportion to its `outputMb`. */
  readonly task?: number;
  /** What the reader fetches in all. */
  readonly mb: number;
}

/**
 * What a task asks of its node. Demands that are left out are 0. One object may stand for many tasks, and the engine
 * never changes it.
 */
export interface TaskSpec {
  /** In Gc. */
  readonly cpu?: number;
  /** All that is read from and written to the local disk. The engine adds nothing for fetches or output. */
  readonly diskMb?: number;
  /** Traffic besides the fetches, such as the copies of replicated output. */
  readonly netMb?: number;
  /** The task fetches a block of its own of this size, stored on `replicas` random nodes. */
  readonly blockMb?: number;
  readonly inputs?: readonly Input[];
  /** What the task leaves on its node for the `inputs` of others. */
  readonly outputMb?: number;
  /** The id of a node where the task counts as local. `fifo` starts it there if that node has a free slot. */
  readonly preferredNode?: number;
}

/** A stage for `Job.addStage`. */
export interface StageSpec {
  /** For traces. */
  readonly name?: string;
  /** `lwr-egs` keeps one history of maps and one of reduces. */
  readonly kind?: 'map' | 'reduce' | 'other';
  /** The stage is ready `delay` seconds after the last of these ends, or after it is added if they all have. */
  readonly parents?: readonly Stage[];
  /** By default `jobStartup` for a stage without parents that the job has on arrival, and otherwise 0. */
  readonly delay?: number;
  /** A function is called when the stage becomes ready. A stage without tasks ends at once. */
  readonly tasks: readonly TaskSpec[] | (() => readonly TaskSpec[]);
  /** The output survives its node. The traffic for the copies belongs in each task's `netMb`. */
  readonly replicated?: boolean;
  /** Keys the stage's draws within its job, as a 32-bit whole number. By default it is the stage's index. */
  readonly key?: number;
  /** Replaces the lognormal factor. Stragglers and slow nodes still apply. `draws` is the attempt's own stream. */
  noise?(draws: Stream, task: number, attempt: number): number;
  /** Called once, when the last task first ends. It may add stages to the job. */
  onEnd?(stage: Stage): void;
}

/** A job for `Simulation.submit`. */
export interface JobSpec {
  readonly name?: string;
  readonly arrival: number;
  /** By default arrival + deadlineSlack × (jobStartup + the ideal times of the stages built so far). */
  readonly deadline?: number;
  /** With `reducers`, what `lwr-egs` predicts from. */
  readonly inputMb?: number;
  readonly reducers?: number;
  /** Called on arrival, to add the first stages. */
  build(job: Job): void;
  /** It may submit more jobs. Afterwards the job's stages let go of their `tasks`. */
  onEnd?(job: Job): void;
}
