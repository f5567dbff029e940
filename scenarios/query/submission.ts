/** Hands a physical plan to the cluster engine as one job. */

import type { Input, Job, Stage, StageSpec, TaskSpec } from '../engines/cluster/index.ts';
import { sum } from '../kernel/index.ts';
import type { QueryParameters } from './parameters.ts';
import { type Level, maxLevels, treeLevels } from './physical/aggregation-tree.ts';
import { CYCLES_PER_GC, demandsOf, fetchedMb } from './physical/demands.ts';
import type { Setting } from './physical/setting.ts';
import { BYTES_PER_MB, type PlannedStage, type StageInput } from './physical/stage.ts';

type TreeInput = Extract<StageInput, { kind: 'tree' }>;

/** Partial aggregates on their way up a tree: the stage that holds them now, and their rows by task. */
interface Partials {
  stage: Stage;
  rows: readonly number[];
}

/** FNV-1a. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

export class Submission {
  /** The engine's stage for each of the plan's. */
  readonly stages = new Map<PlannedStage, Stage>();
  /** The levels of the aggregation trees, including those that got no tasks. */
  readonly levels: Stage[] = [];
  private readonly job: Job;
  private readonly setting: Setting;
  private readonly params: Pick<QueryParameters, 'jobStartup' | 'treeFanIn'>;
  private readonly partials = new Map<PlannedStage, Partials>();
  private readonly keys = new Set<number>();

  constructor(job: Job, plan: readonly PlannedStage[], setting: Setting, params: Submission['params']) {
    this.job = job;
    this.setting = setting;
    this.params = params;
    for (const planned of plan) this.add(planned);
  }

  private add(planned: PlannedStage): void {
    const name = `stage ${this.stages.size + 1}`;
    const trees = planned.inputs.filter((input) => input.kind === 'tree');
    const tops = new Map(trees.map((input) => [input.stage, this.addTree(input, name)]));
    const tasks = (): TaskSpec[] => Array.from({ length: planned.tasks }, (_, task) => this.taskOf(planned, task));
    const stage = this.addStage(planned.origin, {
      name,
      parents: planned.parents.map((parent) => tops.get(parent) ?? this.stageOf(parent)),
      delay: planned.startups * this.params.jobStartup,
      replicated: planned.replicated,
      tasks: trees.length > 0 ? tasks : tasks(),
    });
    this.stages.set(planned, stage);
  }

  private addStage(origin: string, spec: StageSpec): Stage {
    let key = hashOf(origin);
    while (this.keys.has(key)) key = (key + 1) >>> 0;
    this.keys.add(key);
    return this.job.addStage({ ...spec, key });
  }

  private stageOf(planned: PlannedStage): Stage {
    return this.stages.get(planned) as Stage;
  }

  private partialsOf(producer: PlannedStage): Partials {
    return this.partials.get(producer) as Partials;
  }

  private taskOf(planned: PlannedStage, task: number): TaskSpec {
    const rowsLeft = (producer: PlannedStage): number => sum(this.partialsOf(producer).rows);
    const { cpu, diskMb, netMb, outputMb } = demandsOf(planned, task, this.setting, rowsLeft);
    const inputs = planned.inputs.map((input): Input => {
      if (input.kind === 'tree') {
        const { stage } = this.partialsOf(input.stage);
        return { stage, mb: stage.outputMb };
      }
      const stage = this.stageOf(input.stage);
      return { stage, mb: fetchedMb(input, task), task: input.kind === 'same-task' ? task : undefined };
    });
    return { cpu, diskMb, netMb, outputMb, inputs, blockMb: planned.blockMb?.[task] };
  }

  /**
   * The levels depend on where the producers ran. So there is a chain of as many stages as could be needed, of which
   * the last ones get the levels, and the others end at once. This gives the chain's end.
   */
  private addTree({ stage: producer, groups }: TreeInput, name: string): Stage {
    const { rows, shares, width } = producer.output;
    const { treeFanIn } = this.params;
    const partials: Partials = { stage: this.stageOf(producer), rows: shares.map((share) => rows * share) };
    this.partials.set(producer, partials);
    let levels: Level[] | undefined;
    let top = partials.stage;
    for (let left = maxLevels(producer.tasks, treeFanIn); left > 0; left--) {
      const stage: Stage = this.addStage(`tree ${left} of ${producer.origin}`, {
        name: `tree before ${name}`,
        parents: [top],
        tasks: () => {
          levels ??= treeLevels(
            partials.stage.tasks.map(({ node }, task) => ({ node, rows: partials.rows[task] })),
            groups,
            treeFanIn,
          );
          const level = levels[levels.length - left];
          if (level === undefined) return [];
          const tasks = this.combiners(level, partials, width);
          partials.stage = stage;
          partials.rows = level.map((combiner) => combiner.rows);
          return tasks;
        },
      });
      this.levels.push(stage);
      top = stage;
    }
    return top;
  }

  private combiners(level: Level, below: Partials, width: number): TaskSpec[] {
    const { scanCycles, rowCycles } = this.setting.params;
    const mbOf = (rows: number): number => (rows * width) / BYTES_PER_MB;
    return level.map(({ sources, rowsRead, rows, node }) => ({
      cpu: (rowsRead * (scanCycles * width + rowCycles)) / CYCLES_PER_GC,
      diskMb: mbOf(rowsRead + rows),
      outputMb: mbOf(rows),
      inputs: sources.map((task) => ({ stage: below.stage, task, mb: mbOf(below.rows[task]) })),
      preferredNode: node,
    }));
  }
}
