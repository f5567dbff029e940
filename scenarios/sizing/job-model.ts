/** A job of stages with equal tasks, as the cluster engine runs it. */

import {
  Cluster,
  type EngineSettings,
  type NodeType,
  type Outcome,
  Simulation,
  type SimulationOptions,
  type Stage,
  type TaskSpec,
} from '../engines/cluster/index.ts';
import { type Stream, sum } from '../kernel/index.ts';
import type { Demands } from './demands.ts';
import { ENGINE_DEFAULTS } from './parameters.ts';

/** Without noise of their own, a stage's attempts vary by `taskCv`. */
export type Noise = ((draws: Stream, task: number) => number) | undefined;

export interface StageModel {
  readonly id: string;
  readonly parents: readonly number[];
  readonly demands: Demands;
  readonly noise: Noise;
}

export interface Platform {
  readonly cluster: Cluster;
  readonly settings: EngineSettings;
  readonly taskMemoryMb: number;
}

export function platformOf(type: NodeType, nodes: number, slots: number, given: Partial<EngineSettings>): Platform {
  const settings = { ...ENGINE_DEFAULTS, ...given, taskMemoryMb: 0 };
  const cluster = new Cluster([{ type: { ...type, cores: slots }, count: nodes }], settings);
  return { cluster, settings, taskMemoryMb: Math.max(1, Math.floor(type.memoryMb / slots)) };
}

function taskOf(demands: Demands, parents: readonly Stage[], nodes: number): TaskSpec {
  const { cpu, diskMb, netMb, blockMb, shuffleInMb, shuffleOutMb } = demands;
  const writers = shuffleInMb > 0 ? parents.filter(({ outputMb }) => outputMb > 0) : [];
  const writtenMb = sum(writers.map(({ outputMb }) => outputMb));
  return {
    cpu,
    diskMb,
    // A shuffle that no parent wrote lies evenly on all nodes.
    netMb: writers.length > 0 ? netMb : netMb + shuffleInMb * (1 - 1 / nodes),
    blockMb: blockMb > 0 ? blockMb : undefined,
    inputs: writers.map((stage) => ({ stage, mb: (shuffleInMb * stage.outputMb) / writtenMb })),
    outputMb: shuffleOutMb,
  };
}

export function runJob(stages: readonly StageModel[], options: SimulationOptions): Outcome {
  const simulation = new Simulation(options);
  simulation.submit({
    name: 'stage',
    arrival: 0,
    build(job) {
      for (const { id, parents: indexes, demands, noise } of stages) {
        const parents = indexes.map((index) => job.stages[index]);
        const tasks = new Array(demands.tasks).fill(taskOf(demands, parents, options.cluster.machines.length));
        job.addStage({ name: id, parents, tasks, noise });
      }
    },
  });
  return simulation.run();
}
