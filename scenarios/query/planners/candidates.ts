import { Equivalence, equalPairsIn } from '../logical/equivalence.ts';
import type { Expression } from '../logical/expression.ts';
import type { Node } from '../logical/tree.ts';
import { type Needed, widthAt } from '../physical/compiler.ts';
import { mbOf } from '../physical/flow.ts';
import type { Setting } from '../physical/setting.ts';

/** Keeps a search among many equalities to seconds. */
const MAX_KEPT = 48;

/** One way to compute a part of the query. */
export interface Candidate {
  readonly node: Node;
  /** In task seconds, up to but without the writing of its output. */
  readonly cost: number;
  readonly tasks: number;
  readonly hashedOn: readonly Expression[] | undefined;
}

/** A part of the query, with its cheapest candidate for each partitioning of the output: keys and count. */
export class Part {
  /** Any plan of it. */
  readonly node: Node;
  readonly needed: Needed;
  readonly rows: number;
  readonly mb: number;
  readonly same: Equivalence;
  private readonly byPartitioning = new Map<string, Map<number, Candidate>>();
  private ranked: readonly Candidate[] | undefined;

  constructor(node: Node, needed: Needed, setting: Setting) {
    this.node = node;
    this.needed = needed;
    this.rows = setting.estimates.rows(node);
    this.mb = mbOf({ rows: this.rows, width: widthAt(node, needed, setting) });
    this.same = new Equivalence(equalPairsIn(node));
  }

  /** Cheapest first. Ask only once all have been offered. */
  get candidates(): readonly Candidate[] {
    this.ranked ??= [...this.byPartitioning.values()]
      .flatMap((byTasks) => [...byTasks.values()])
      .sort((a, b) => a.cost - b.cost)
      .slice(0, MAX_KEPT);
    return this.ranked;
  }

  /** `plan` is called only if the candidate is kept. */
  offer(cost: number, tasks: number, hashedOn: Candidate['hashedOn'], plan: () => Node): void {
    const keys = hashedOn === undefined ? '' : this.same.signature(hashedOn);
    const byTasks = this.byPartitioning.get(keys) ?? new Map<number, Candidate>();
    this.byPartitioning.set(keys, byTasks);
    const known = byTasks.get(tasks);
    if (known === undefined || cost < known.cost) byTasks.set(tasks, { node: plan(), cost, tasks, hashedOn });
  }
}
