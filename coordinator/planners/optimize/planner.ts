import { groupBy } from '../../../analysis/group.ts';
import { affordableNeed, MOST_RISE } from '../../../analysis/needs.ts';
import type { Basis } from '../../../analysis/summary.ts';
import { seededStreams } from '../../../scenarios/kernel/index.ts';
import type { Span } from '../../store/range-set.ts';
import type { Optimize } from '../../study/study.ts';
import type { Evidence, Plan, Planner, PlanPoint, Rise } from '../planner.ts';
import { confirmationOf, confirmedScore, finalistsOf } from './confirm.ts';
import { type Choice, choiceAt, countOfDesigns, type DesignBook, everyChoice, type Refusal } from './designs.ts';
import { type Design, Laboratory, type Measurement, Pending } from './laboratory.ts';
import { firstRaceSize, MOST_RACE_RISE, race } from './race.ts';
import { searchAtRandom } from './random-search.ts';
import { byScore, Scorer, UNUSABLE } from './score.ts';

/** How far the search at one point of the study has come. */
export interface SearchPlan<Point> extends Plan<Point> {
  readonly designs: readonly Design<Point>[];
  readonly refusals: readonly Refusal[];
  /** The one to report comes first. Until the race is over, a design that the scenario accepts stands in for them. */
  readonly finalists: readonly { readonly choice: Choice; readonly point: Point }[];
  readonly confirmation: Span;
  readonly feasible: boolean | null;
  /** The axes of `over` that changed no result, although every value was tried at the design to report. */
  readonly idle: readonly number[];
  /** The others that changed no result. */
  readonly seeminglyIdle: readonly number[];
  readonly scorer: Scorer;
}

function explore<Point extends PlanPoint>(
  laboratory: Laboratory<Point>,
  { over, budget }: Optimize,
  scorer: Scorer,
): void {
  if (countOfDesigns(over) <= budget) return void laboratory.try(everyChoice(over));
  const terrain = {
    dimensions: over.length,
    spanned: over.filter(({ values }) => values.length > 1).length,
    scoresAt: (places: readonly number[][]) =>
      laboratory
        .try(places.map((place) => choiceAt(over, place)))
        .map((design) => (design ? scorer.score(design.first) : UNUSABLE)),
    tried: () => laboratory.designs.length,
    spent: () => laboratory.spent,
  };
  // Every point of the study, under every seed, starts from the same draws.
  searchAtRandom(terrain, seededStreams(0)(0)('search'));
}

/** A design, and what it gave on some replications. */
interface Trial {
  readonly choice: Choice;
  readonly measured: Measurement;
}

/** Names the designs that differ from this one along the axis alone. */
const lineOf = (choice: Choice, axis: number): string => choice.toSpliced(axis, 1).join();

/**
 * An axis changed nothing if all the designs that differ along it alone gave the very same replications, in the search
 * and in the confirmation. The race treats such designs alike, so they have had the same replications.
 */
function idleAxes(searched: readonly Trial[], confirmed: readonly Trial[], { over }: Optimize): number[] {
  return [...over.keys()].filter((axis) => {
    const lines = [searched, confirmed]
      .flatMap((trials) => [...groupBy(trials, ({ choice }) => lineOf(choice, axis)).values()])
      .filter((line) => line.length > 1);
    const alike = (line: readonly Trial[]): boolean =>
      line.every(({ measured }) => measured.columns.fingerprint === line[0].measured.columns.fingerprint);
    // Designs that all failed alike show nothing, but one that fails where another does not is a difference.
    return lines.some(([{ measured }]) => measured.columns.failure === undefined) && lines.every(alike);
  });
}

/** A random search may have compared an axis's values only where they do not matter, and not at the design it chose. */
function triedAllAlong(
  axis: number,
  chosen: Choice,
  tried: readonly { choice: Choice }[],
  { over }: Optimize,
): boolean {
  const line = tried.filter(({ choice }) => lineOf(choice, axis) === lineOf(chosen, axis));
  return line.length === over[axis].values.length;
}

/** The designs that need more than the `usual` count, and no more than `most`. */
function risesOf<Point extends PlanPoint>(
  designs: readonly Design<Point>[],
  basis: Basis,
  usual: number,
  most: number,
): Rise<Point>[] {
  return designs.flatMap(({ point, latest }) => {
    const need = affordableNeed(point, basis, most, latest.columns.tailWeight);
    return need && need.replications > usual ? { point, usual, need } : [];
  });
}

const countFor = (rises: readonly Rise<unknown>[], usual: number): number =>
  rises.reduce((count, { need }) => Math.max(count, need.replications), usual);

/** Searches, races and confirms, on a track for each point of the study. With `raceMayRise`, the study set no limit. */
export function optimizePlanner<Point extends PlanPoint>(
  optimize: Optimize,
  book: DesignBook<Point>,
  evidence: Evidence,
  basis: Basis,
  raceMayRise = false,
): Planner<Point, SearchPlan<Point>> {
  const scorer = new Scorer(optimize, basis.metrics);
  const usual = confirmationOf(optimize, basis.metrics);
  const objective = { ...basis, metrics: [basis.metrics[scorer.objective]] };
  const firstSize = Math.min(optimize.longestRace, firstRaceSize(scorer, basis.metrics));
  const longestRace = (raceMayRise ? MOST_RACE_RISE : 1) * optimize.longestRace;

  function plan(track: number): SearchPlan<Point> {
    const laboratory = new Laboratory((choice) => book(track, choice), evidence, basis, optimize.budget);
    const { designs, refusals } = laboratory;
    const start = optimize.starts[track];
    let finalists: SearchPlan<Point>['finalists'] = [{ choice: start, point: book(track, start) as Point }];
    let feasible: boolean | null = null;
    let unchanging: number[] = [];
    let confirmation = usual;
    const rises: Rise<Point>[] = [];
    try {
      explore(laboratory, optimize, scorer);
      if (designs.length === 0) laboratory.try([start]);
      const racing = risesOf(designs, objective, firstSize, longestRace);
      rises.push(...racing);
      const winner = race(laboratory, scorer, countFor(racing, firstSize), countFor(racing, optimize.longestRace));
      const chosen = finalistsOf(winner, designs, scorer);
      const confirming = risesOf(chosen, basis, usual.count, MOST_RISE * usual.count);
      rises.push(...confirming);
      [finalists, confirmation] = [chosen, { ...usual, count: countFor(confirming, usual.count) }];
      const measurements = laboratory.confirm(finalists, confirmation);
      const scores = measurements.map((measured) => confirmedScore(measured, scorer, basis));
      unchanging = idleAxes(
        designs.map(({ choice, latest }) => ({ choice, measured: latest })),
        finalists.map(({ choice }, at) => ({ choice, measured: measurements[at] })),
        optimize,
      );
      const ranking = [...scores.keys()].sort((a, b) => byScore(scores[a], scores[b]));
      feasible = scores[ranking[0]].violation === 0;
      finalists = ranking.map((at) => finalists[at]);
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
    }
    const idle = unchanging.filter((axis) => triedAllAlong(axis, finalists[0].choice, designs, optimize));
    const seeminglyIdle = unchanging.filter((axis) => !idle.includes(axis));
    const { demands, probes } = laboratory;
    return {
      demands,
      probes,
      rises,
      designs,
      refusals,
      finalists,
      confirmation,
      feasible,
      idle,
      seeminglyIdle,
      scorer,
    };
  }

  return { tracks: optimize.starts.length, adaptive: true, plan };
}
