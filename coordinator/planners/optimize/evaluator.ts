import { columnsOf, IN_MEMORY } from '../../../analysis/results/columns.ts';
import { type EstimatedPoint, type EstimatorSettings, summarise } from '../../../analysis/results/summary.ts';
import type { Span } from '../../store/range-set.ts';
import { type Demand, type Evidence, type PlanPoint, probesOf, runName } from '../planner.ts';
import type { Choice, Refusal } from './designs.ts';

/** Every design is first scored on the same replications. */
export const FIRST_LOOK: Span = { from: 0, count: 10 };

export type Measurement = EstimatedPoint;

export interface Design<Point> {
  readonly choice: Choice;
  readonly point: Point;
  /** On the first look's replications. */
  readonly first: Measurement;
  /** On the most replications that the search has given it. */
  latest: Measurement;
}

/** Thrown where the search can go no further until more is stored. */
export class Pending extends Error {}

/**
 * Serves one pass of a search from the stored results, and notes all that it asks for. A search is replayed from its
 * start each time it is planned, so it depends on those results alone.
 */
export class Evaluator<Point extends PlanPoint> {
  /** In the order in which they were tried. */
  readonly designs: Design<Point>[] = [];
  readonly refusals: Refusal[] = [];
  /** What the finalists need from the second start. */
  probes: readonly Demand<Point>[] = [];
  private readonly wanted = new Map<string, Demand<Point>>();
  private readonly known = new Map<string, Design<Point> | undefined>();
  private readonly lookUp: (choice: Choice) => Point | Refusal | undefined;
  private readonly evidence: Evidence;
  private readonly settings: EstimatorSettings;
  private readonly budget: number;

  constructor(
    lookUp: (choice: Choice) => Point | Refusal | undefined,
    evidence: Evidence,
    settings: EstimatorSettings,
    budget: number,
  ) {
    this.lookUp = lookUp;
    this.evidence = evidence;
    this.settings = settings;
    this.budget = budget;
  }

  get demands(): Demand<Point>[] {
    return [...this.wanted.values()];
  }

  get spent(): boolean {
    return this.designs.length >= this.budget;
  }

  /** Gives a batch its first look. Undefined stands for a design that is refused, or that the budget does not reach. */
  try(choices: readonly Choice[]): (Design<Point> | undefined)[] {
    const fresh: { choice: Choice; point: Point }[] = [];
    for (const choice of choices) {
      if (this.known.has(choice.join()) || this.designs.length + fresh.length >= this.budget) continue;
      const point = this.lookUp(choice);
      if (point === undefined) throw new Pending();
      this.known.set(choice.join(), undefined);
      if ('refused' in point) this.refusals.push(point);
      else fresh.push({ choice, point });
    }
    const measurements = this.measure(fresh, FIRST_LOOK);
    for (const [at, { choice, point }] of fresh.entries()) {
      const design = { choice, point, first: measurements[at], latest: measurements[at] };
      this.designs.push(design);
      this.known.set(choice.join(), design);
    }
    return choices.map((choice) => this.known.get(choice.join()));
  }

  /** Asks for all of them before it finds any missing, so that they run side by side. */
  measure(designs: readonly { readonly point: Point }[], span: Span): Measurement[] {
    return this.measureOn(designs, span, { ...this.settings, secondStart: undefined });
  }

  /** Measures the finalists, and tests each for dependence on the start. */
  confirm(finalists: readonly { readonly point: Point }[], span: Span): Measurement[] {
    this.probes = probesOf(
      finalists.map(({ point }) => ({ point, ...span })),
      this.settings,
    );
    const measurements = this.measureOn(finalists, span, this.settings);
    if (measurements.some(({ start }) => start?.kind === 'unfinished')) throw new Pending();
    return measurements;
  }

  private measureOn(
    designs: readonly { readonly point: Point }[],
    { from, count }: Span,
    settings: EstimatorSettings,
  ): Measurement[] {
    for (const { point } of designs) {
      const name = runName(point.key, from);
      if (count > (this.wanted.get(name)?.count ?? 0)) this.wanted.set(name, { point, from, count });
    }
    if (!designs.every(({ point }) => this.evidence.holds(point.key, { from, count }))) throw new Pending();
    return designs.map(({ point: { key, unstable, fixed, disturbances } }) => {
      const columns = columnsOf(this.evidence.sample(key, { from, count }), settings.metrics.length, IN_MEMORY);
      return summarise({ replications: count, unstable, fixed, disturbances }, columns, settings);
    });
  }
}
