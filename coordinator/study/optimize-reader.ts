/** Reads `optimize`. */

import type { Constraint, MetricInfo } from '../../analysis/results/outline.ts';
import { canonicalJson } from '../../support/plain-data.ts';
import { wholeNumber } from '../../support/wording.ts';
import type { Entry } from '../entries/entry.ts';
import { type Parameter, takesWholeNumbers } from '../scenario/parameters.ts';
import { axisNames } from './grid.ts';
import type { GridSource } from './grid-reader.ts';
import { CONSTRAINT, LONGEST_RACE, OPTIMIZE } from './layout.ts';
import { rangeOf } from './range.ts';
import { precisionFields } from './replications-reader.ts';
import type { Grid, Optimize } from './study.ts';

const EXAMPLE = '{ minimize: makespan, over: { interval: { from: 300, to: 6000, step: 100 } } }';
const DEFAULT_RACE = 1000;
const MOST_VALUES = 100_000;
const MOST_DESIGNS_IN_ALL = 1_000_000;

export const optimizeFields = (section: Entry | undefined): Map<string, Entry> | undefined =>
  section === undefined || section.value === null
    ? undefined
    : section.fields(Object.keys(OPTIMIZE), 'key of optimize', EXAMPLE);

function constraintOf(metric: string, entry: Entry): Constraint {
  const example = '{ atMost: 900, probability: 0.95 }';
  const fields = entry.fields(Object.keys(CONSTRAINT), 'key of a constraint', example);
  const [atMost, atLeast] = ['atMost', 'atLeast'].map((key) => fields.get(key)?.number());
  if (atMost === undefined && atLeast === undefined)
    entry.fail(`the constraint on ${metric} has no bound. Write ${example}.`);
  if ((atLeast ?? -Infinity) > (atMost ?? Infinity))
    entry.fail(`no ${metric} is at least ${atLeast} and at most ${atMost}. Swap the two.`);
  const probability = fields
    .get('probability')
    ?.within(CONSTRAINT.probability, 'a share from 0.5 to 0.9999, such as 0.95');
  return { metric, atMost, atLeast, probability };
}

function axisOf({ reader, folder, warn }: GridSource, name: string, entry: Entry): Optimize['over'][number] {
  const range = entry.isMap ? rangeOf(entry, takesWholeNumbers(reader.parameters.get(name) as Parameter)) : undefined;
  if (range?.warning) warn(range.warning);
  if ((range?.count ?? 0) > MOST_VALUES)
    entry.fail(`${name} has over ${wholeNumber(MOST_VALUES)} values to choose from. Use a larger step.`);
  const items = range?.values().map((value) => entry.holding(value)) ?? entry.items();
  if (items.length === 0) entry.fail(`${name} has no values to choose from. List some, or leave it out.`);
  const values = items.map((item) => reader.take(name, item, folder));
  return { name, values: [...new Map(values.map((value) => [canonicalJson(value), value])).values()] };
}

function overOf(source: GridSource, section: Entry, entry: Entry | undefined, grid: Grid): Optimize['over'] {
  const { reader, sections, overrides } = source;
  const fields = [...(entry === undefined ? [] : reader.fields(entry, '{ nodes: [2, 4, 8] }'))];
  if (fields.length === 0) section.fail(`optimize has nothing to choose. Write ${EXAMPLE}.`);
  const excluded = (sections.get('exclude')?.items() ?? []).flatMap((rule) => [...reader.fields(rule, '').keys()]);
  const searched = fields.filter(([name]) => !overrides.has(name));
  for (const [name, field] of searched) {
    if (Object.hasOwn(grid.params, name) || axisNames(grid).includes(name))
      field.fail(`${name} is for the search to choose, but the study sets it too. Keep one of the two.`);
    if (excluded.includes(name))
      field.fail(`exclude does not apply to ${name}, which the search chooses. Leave those values out here.`);
  }
  return searched.map(([name, field]) => axisOf(source, name, field));
}

function longestRaceOf({ warn }: GridSource, replications: Entry | undefined): number {
  if (replications === undefined) return DEFAULT_RACE;
  const fields = replications.isMap ? precisionFields(replications) : undefined;
  const max = fields?.get('max')?.within(LONGEST_RACE);
  if (max === undefined || fields?.size !== 1)
    warn(
      `${replications.place}: optimize chooses its own replications. Only { max: N } has an effect, on how far close designs are raced.`,
    );
  return max ?? DEFAULT_RACE;
}

/** `replications` is the study's or the command line's. The result lacks only the designs to start from. */
export function readOptimize(
  source: GridSource,
  grid: Grid,
  points: number,
  metrics: readonly MetricInfo[],
  replications: Entry | undefined,
): Omit<Optimize, 'starts'> | undefined {
  const section = source.sections.get('optimize');
  const fields = optimizeFields(section);
  if (section === undefined || fields === undefined) return undefined;
  source.sections
    .get('robustness')
    ?.fail('a study cannot both optimize and measure robustness. Put the best design in a second study.');
  const directions = (['minimize', 'maximize'] as const).filter((direction) => fields.has(direction));
  if (directions.length !== 1) section.fail(`optimize needs either minimize or maximize. Write ${EXAMPLE}.`);
  const names = metrics.map(({ name }) => name);
  const constraints = [...(fields.get('subjectTo')?.fields(names, 'metric', `{ ${names[0]}: { atMost: 900 } }`) ?? [])];
  const budget = fields.get('budget')?.within(OPTIMIZE.budget) ?? OPTIMIZE.budget.default;
  if (points * budget > MOST_DESIGNS_IN_ALL) {
    section.fail(
      `${wholeNumber(points)} searches of ${wholeNumber(budget)} designs pass the limit of ${wholeNumber(MOST_DESIGNS_IN_ALL)} in all. Sweep less, or lower the budget.`,
    );
  }
  return {
    direction: directions[0],
    objective: (fields.get(directions[0]) as Entry).choice(names, 'metric'),
    constraints: constraints.map(([metric, entry]) => constraintOf(metric, entry)),
    over: overOf(source, section, fields.get('over'), grid),
    budget,
    longestRace: longestRaceOf(source, replications),
  };
}
