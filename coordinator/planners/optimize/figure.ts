/** The designs that a search tried: the objective against the first constraint, or else against a searched axis. */
import type { TopLevelSpec } from 'vega-lite';
import { evenlySpaced, MAX_MARKS, MAX_PANELS, MAX_SERIES } from '../../../analysis/figures/layout.ts';
import { metricScale, parameterScale, type ScaleChoice } from '../../../analysis/figures/scales.ts';
import {
  byName,
  channel,
  inPanels,
  layerWhere,
  legendAbove,
  limitLayer,
  type Spec,
  viewSize,
  wholeChart,
} from '../../../analysis/figures/spec.ts';
import { COLOURS, SHAPES } from '../../../analysis/figures/style.ts';
import { placeOf, shownCell, withUnit } from '../../../analysis/point-names.ts';
import { type Axis, givenAxes, type StudyDescription } from '../../../analysis/results/study-description.ts';
import { distinctKeys } from '../../../support/collections.ts';
import { counted, percent, printable } from '../../../support/wording.ts';
import { goalMetrics, type Optimization, type Search, searchedAxes, type TriedDesign } from './answer.ts';
import type { Constraint } from './designs.ts';

/** There is none while the search has not yet tried the design that stands in for its choice. */
export function chosenDesign(study: StudyDescription, { tried, chosen }: Search): TriedDesign | undefined {
  const point = study.points[chosen];
  return tried.find(({ values }) => searchedAxes(study).every((axis, at) => values[at] === point.values[axis]));
}

/** The designs that no other beats in both the objective and the first constraint, the safest first. */
export function frontierOf(tried: readonly TriedDesign[], { direction, constraints }: Optimization): TriedDesign[] {
  const [first] = constraints;
  // Between two bounds, neither direction is the safer.
  if (first === undefined || (first.atMost === undefined) === (first.atLeast === undefined)) return [];
  const risk = ({ constrained }: TriedDesign): number => (first.atMost === undefined ? -1 : 1) * Number(constrained);
  const cost = ({ objective }: TriedDesign): number => (direction === 'minimize' ? 1 : -1) * Number(objective);
  const frontier: TriedDesign[] = [];
  const known = tried.filter(({ objective, constrained }) => objective !== null && constrained !== null);
  for (const design of known.sort((a, b) => risk(a) - risk(b) || cost(a) - cost(b))) {
    if (frontier.length === 0 || cost(design) < cost(frontier[frontier.length - 1])) frontier.push(design);
  }
  return frontier;
}

/** What a design's `constrained` is: 'mean', or '95% bound'. */
export const constrainedQuantity = (constraint: Constraint | undefined): string =>
  constraint?.probability === undefined ? 'mean' : `${percent(constraint.probability)} bound`;

/** The place in `over` of the axis with the most values that changed a result. */
function widestAxis(over: readonly Axis[], { idle, seeminglyIdle, tried }: Search): number {
  const widths = over.map((_, at) =>
    [...idle, ...seeminglyIdle].includes(at) ? 0 : distinctKeys(tried, ({ values }) => values[at]).size,
  );
  return widths.indexOf(Math.max(...widths));
}

/** The place in `over` of the axis whose values get a symbol each: the policy, or else the first with a few names. */
function seriesAxis(over: readonly Axis[], tried: readonly TriedDesign[], taken?: number): number | undefined {
  const named = [...over.keys()].filter((at) => {
    const levels = [...distinctKeys(tried, ({ values }) => values[at])];
    const fits = levels.length > 1 && levels.length <= MAX_SERIES;
    return at !== taken && fits && levels.some((level) => typeof level !== 'number');
  });
  return named.find((at) => over[at].name === 'policy') ?? named.at(0);
}

function scaleOf(values: readonly number[]): ScaleChoice {
  const choice = metricScale(values.map((mean) => ({ mean })));
  return choice.scale.domain ? choice : { ...choice, scale: { ...choice.scale, nice: false, padding: 14 } };
}

export function designsChart(study: StudyDescription, optimization: Optimization): TopLevelSpec | undefined {
  const over = searchedAxes(study).map((axis) => study.axes[axis]);
  const searches = [...evenlySpaced(optimization.searches, MAX_PANELS)];
  if (searches.length === 0) return undefined;
  const tried = optimization.searches.flatMap((search) => search.tried);
  const first = optimization.constraints.at(0);
  const along = widestAxis(over, searches[0]);
  const series = seriesAxis(over, tried, first ? undefined : along);
  const isDrawable = ({ objective, constrained }: TriedDesign): boolean =>
    objective !== null && (first === undefined || constrained !== null);
  const marksOf = (search: Search): { x: unknown; y: number; panel: string; look: string; series: string }[] => {
    const point = study.points[search.chosen];
    const drawable = search.tried.filter(isDrawable);
    const chosen = chosenDesign(study, search);
    const frontier = evenlySpaced(frontierOf(drawable, optimization), MAX_MARKS / MAX_PANELS);
    const kept = evenlySpaced(drawable, Math.floor(MAX_MARKS / searches.length));
    const panel = printable(placeOf(study, point, givenAxes(study)));
    return drawable
      .filter((design) => kept.has(design) || frontier.has(design) || design === chosen)
      .map((design) => ({
        x: first ? design.constrained : design.values[along],
        y: design.objective as number,
        panel,
        look: design.looksFeasible ? 'looks feasible' : 'looks infeasible',
        series: series === undefined ? '' : printable(shownCell(design.values[series])),
        frontier: frontier.has(design),
        chosen: design === chosen,
      }));
  };
  const marks = searches.flatMap(marksOf);
  if (marks.length === 0) return undefined;

  const bounds = [first?.atLeast, first?.atMost].filter((bound) => bound !== undefined);
  const xs = [...distinctKeys(marks, ({ x }) => x)];
  const numeric = xs.every((x): x is number => typeof x === 'number');
  const limited = study.metrics.find(({ name }) => name === first?.metric);
  const quantity = constrainedQuantity(first);
  const axis = over[along];
  const title = limited ? `${withUnit(limited)}, ${quantity}` : withUnit(axis);
  const x = numeric
    ? channel('x', title, first ? scaleOf([...xs, ...bounds]) : parameterScale(xs, axis.integer))
    : { field: 'x', type: 'nominal', sort: null, axis: { title: printable(title), labelAngle: -30 } };
  const objective = study.metrics[goalMetrics(study, optimization)[0]];
  const y = channel('y', withUnit(objective), scaleOf(marks.map((mark) => mark.y)));
  const byLook = (range: string[]): Spec =>
    byName('look', ['looks feasible', 'looks infeasible'], range, first ? { title: null, orient: 'top' } : null);
  const panelled = givenAxes(study).length > 0;
  const names = [...distinctKeys(marks, (mark) => mark.series)];
  const bySeries = (at: number, range: string[]): Spec =>
    byName('series', names, range, legendAbove(withUnit(over[at]), names, panelled));
  const symbols =
    series === undefined
      ? { color: byLook(COLOURS), shape: byLook(['circle', 'triangle-up']) }
      : {
          fill: bySeries(series, COLOURS),
          stroke: bySeries(series, COLOURS),
          shape: bySeries(series, SHAPES),
          fillOpacity: { condition: { test: "datum.look === 'looks feasible'", value: 1 }, value: 0 },
        };
  const interpolate = first?.atMost === undefined ? 'step-before' : 'step-after';
  const dashed = { type: 'rule', strokeDash: [5, 4], color: '#333' };
  const view = {
    ...viewSize(panelled),
    layer: [
      layerWhere('datum.frontier', { type: 'line', color: '#777', strokeWidth: 1, interpolate }, { x, y }),
      {
        mark: { type: 'point', filled: true, size: 30, opacity: 0.8, strokeWidth: 1.2 },
        encoding: { x, y, ...symbols },
      },
      layerWhere('datum.chosen', { type: 'point', size: 260, stroke: 'black', strokeWidth: 1.8, opacity: 1 }, { x, y }),
      ...bounds.map((bound) => limitLayer('x', bound, dashed, { x })),
    ],
  };
  const undrawn = tried.filter((design) => !isDrawable(design)).length;
  const values = numeric ? marks : marks.map((mark) => ({ ...mark, x: printable(shownCell(mark.x as string)) }));
  return wholeChart(values, panelled ? inPanels(view, marks) : view, [
    'The designs as the search saw them, on few replications. The tables have the confirmed numbers.',
    searches.every(({ feasible }) => feasible)
      ? 'Ring: the chosen design.'
      : 'Ring: the chosen design, or the nearest where none is confirmed to be feasible.',
    first !== undefined && series !== undefined && 'Hollow symbols look infeasible.',
    first !== undefined &&
      `Dashed: the limit.${bounds.length === 1 ? ' Grey steps: the frontier of designs that no other beats in both.' : ''}`,
    first?.probability !== undefined &&
      `The ${quantity} is that of a normal distribution with the design's mean and sd.`,
    first === undefined && over.length > (series === undefined ? 1 : 2) && 'The other searched parameters vary too.',
    undrawn > 0 && `Not drawn: ${counted(undrawn, 'design')} with no mean, being failed or unstable.`,
    marks.length + undrawn < tried.length && `Shows ${marks.length} of ${counted(tried.length, 'design')}.`,
  ]);
}
