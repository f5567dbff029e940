import {
  type Job,
  type JobSpec,
  MAX_LIVE_TASKS,
  type Stage,
  type StageOutline,
  type TaskSpec,
} from '../../engines/cluster/index.ts';
import { pow, sum } from '../../kernel/index.ts';

const MAX_REDUCERS = 999;

export interface JobSize {
  readonly arrival: number;
  readonly inputMb: number;
  readonly shuffleMb: number;
  readonly outputMb: number;
}

export interface Shape {
  readonly blockMb: number;
  readonly mapCpu: number;
  readonly reduceCpu: number;
  readonly mbPerReducer: number;
  readonly reduceSkew: number;
}

/** A rounding error does not add a piece. */
const pieces = (mb: number, each: number): number => Math.ceil((mb / each) * (1 - 1e-14));

export const mapCount = (inputMb: number, { blockMb }: Shape): number => Math.max(1, pieces(inputMb, blockMb));

export const reducerCount = (shuffleMb: number, { mbPerReducer }: Shape): number =>
  Math.min(MAX_REDUCERS, pieces(shuffleMb, mbPerReducer));

export function reducerOf(maps: Stage, mb: number, outputMb: number, reduceCpu: number, copies: number): TaskSpec {
  const inputs = [{ stage: maps, mb }];
  return { cpu: reduceCpu * mb, diskMb: mb + outputMb, netMb: outputMb * (copies - 1), outputMb, inputs };
}

function addMaps(job: Job, { inputMb, shuffleMb, outputMb }: JobSize, shape: Shape, copies: number): Stage {
  const count = mapCount(inputMb, shape);
  if (count > MAX_LIVE_TASKS) {
    throw new RangeError(`${job.name} has ${count} maps, and the limit is ${MAX_LIVE_TASKS}. Raise blockMb`);
  }
  const replicated = shuffleMb === 0;
  const mapOf = (blockMb: number): TaskSpec => {
    const written = (replicated ? outputMb : shuffleMb) * (inputMb === 0 ? 1 : blockMb / inputMb);
    const netMb = replicated ? written * (copies - 1) : 0;
    return { cpu: shape.mapCpu * blockMb, diskMb: blockMb + written, netMb, outputMb: written, blockMb };
  };
  const tasks = new Array<TaskSpec>(count).fill(mapOf(shape.blockMb));
  tasks[count - 1] = mapOf(inputMb - (count - 1) * shape.blockMb);
  return job.addStage({ kind: 'map', tasks, replicated });
}

/** The job's tasks in a few groups: its maps, its largest reducer, and the others as if they were equal. */
export function outlineOf({ inputMb, shuffleMb, outputMb }: JobSize, shape: Shape): StageOutline[] {
  const [maps, reducers] = [mapCount(inputMb, shape), reducerCount(shuffleMb, shape)];
  const group = (count: number, share: number, cpuPerMb: number, readMb: number, writtenMb: number) => ({
    count,
    cpu: (cpuPerMb * readMb * share) / count,
    diskMb: ((readMb + writtenMb) * share) / count,
  });
  const first = { groups: [group(maps, 1, shape.mapCpu, inputMb, shuffleMb || outputMb)], parents: [] };
  if (reducers === 0) return [first];
  const largest = 1 / sum(reducerWeights(reducers, shape));
  const groups = [
    group(1, largest, shape.reduceCpu, shuffleMb, outputMb),
    group(reducers - 1, 1 - largest, shape.reduceCpu, shuffleMb, outputMb),
  ];
  return [first, { groups, parents: [0] }];
}

function reducerWeights(reducers: number, { reduceSkew }: Shape): number[] {
  const weights: number[] = [];
  for (let rank = 1; rank <= reducers; rank++) weights.push(pow(rank, -reduceSkew));
  return weights;
}

/** A map for each block, then reducers whose shares fall as r^-reduceSkew. `copies` are kept of the job's output. */
export function jobOf(size: JobSize, shape: Shape, copies: number): JobSpec {
  const { arrival, inputMb, shuffleMb, outputMb } = size;
  const reducers = reducerCount(shuffleMb, shape);
  function build(job: Job): void {
    const maps = addMaps(job, size, shape, copies);
    if (reducers === 0) return;
    const weights = reducerWeights(reducers, shape);
    const total = sum(weights);
    const tasks: TaskSpec[] = [];
    weights.forEach((weight, at) => {
      const [mb, written] = [(shuffleMb * weight) / total, (outputMb * weight) / total];
      tasks.push(
        at > 0 && weight === weights[at - 1] ? tasks[at - 1] : reducerOf(maps, mb, written, shape.reduceCpu, copies),
      );
    });
    job.addStage({ kind: 'reduce', parents: [maps], tasks, replicated: true });
  }
  return { arrival, inputMb, reducers, build };
}
