/** The physical plan: stages, and what each of their tasks reads, computes and writes. */
import type { Shares } from './shares.ts';

export const BYTES_PER_MB = 1e6;

/** Why a stage writes its output. The last two are replicated. */
export type Purpose = 'shuffle' | 'broadcast' | 'hand-over' | 'intermediate' | 'result';

export interface Output {
  readonly purpose: Purpose;
  readonly rows: number;
  /** Bytes a row. */
  readonly width: number;
  /** By the task that writes them. */
  readonly shares: Shares;
}

export type StageInput =
  /** Each task reads its share of what every task of `stage` wrote. */
  | { readonly kind: 'partition'; readonly stage: PlannedStage; readonly shares: Shares }
  /** Each task reads the task of the same number. */
  | { readonly kind: 'same-task'; readonly stage: PlannedStage }
  /** Each task reads it all. */
  | { readonly kind: 'broadcast'; readonly stage: PlannedStage }
  /** The only task reads and combines these partial aggregates, after whatever levels the aggregation tree adds. */
  | { readonly kind: 'tree'; readonly stage: PlannedStage; readonly groups: number };

export class PlannedStage {
  /** What it starts with. Stages of the same origin get the same random draws in every plan. */
  readonly origin: string;
  readonly tasks: number;
  readonly operators: string[] = [];
  readonly inputs: StageInput[] = [];
  /** Stages that must end first, though it fetches nothing from their nodes. */
  after: readonly PlannedStage[] = [];
  /** By task, if the stage reads stored blocks. */
  blockMb: readonly number[] | undefined = undefined;
  /** By task: the work of the operators, apart from reading. */
  readonly cycles: number[];
  /** How many times it waits `jobStartup` once its parents have ended. */
  startups = 0;
  /** From 1. It is 0 while a stage of Hive belongs to no job yet. */
  job = 0;
  output: Output = { purpose: 'hand-over', rows: 0, width: 0, shares: [] };

  constructor(origin: string, tasks: number) {
    this.origin = origin;
    this.tasks = tasks;
    this.cycles = new Array<number>(tasks).fill(0);
  }

  get parents(): PlannedStage[] {
    return [...new Set([...this.inputs.map(({ stage }) => stage), ...this.after])];
  }

  get outputMb(): number {
    return (this.output.rows * this.output.width) / BYTES_PER_MB;
  }

  get replicated(): boolean {
    return this.output.purpose === 'intermediate' || this.output.purpose === 'result';
  }

  /** Takes on the work of a stage with as many tasks. */
  absorb(other: PlannedStage): void {
    this.operators.push(...other.operators);
    this.inputs.push(...other.inputs);
    this.startups += other.startups;
    this.blockMb = other.blockMb?.map((mb, task) => mb + (this.blockMb?.[task] ?? 0)) ?? this.blockMb;
    for (const [task, cycles] of other.cycles.entries()) this.cycles[task] += cycles;
  }
}

/** `last` and all that it depends on, parents first. */
export function stagesUpTo(last: PlannedStage): PlannedStage[] {
  const ordered = new Set<PlannedStage>();
  function visit(stage: PlannedStage): void {
    if (ordered.has(stage)) return;
    for (const parent of stage.parents) visit(parent);
    ordered.add(stage);
  }
  visit(last);
  return [...ordered];
}
