import { expect, test } from 'vitest';
import { resultNotes } from '../../analysis/report/notes.ts';
import { recordsOf } from '../../analysis/results/table-definition.ts';
import { BEST } from '../../coordinator/planners/optimize/answer.ts';
import { frontierOf } from '../../coordinator/planners/optimize/figure.ts';
import { bestDisplay, frontierDisplay, searchView } from '../../coordinator/planners/optimize/view.ts';
import { drawnPage, pageOf, textsOf } from './report.ts';
import { analysed } from './support.ts';

const TYPE = '<b>large</b>';
const design = (nodes, objective, constrained) => ({
  values: [TYPE, nodes],
  objective,
  constrained,
  looksFeasible: true,
});
const TRIED = [design(1, 1, 9), design(2, 2, 5), design(3, 3, 6), design(4, 4, 2), design(5, null, null)];

function searched(search, constraints = [{ metric: 'time', atMost: 5 }]) {
  const searches = [
    { finalists: [0, 1], chosen: 1, feasible: true, tried: TRIED, idle: [], seeminglyIdle: [], ...search },
  ];
  const optimization = { direction: 'minimize', objective: 'cost', constraints, searches };
  const { analysis } = analysed(
    [
      { time: [4, 5, 6], cost: [1, 2, 3] },
      { time: [1, 2, 3], cost: [5, 6, 7] },
    ],
    {
      metrics: { time: {}, cost: {} },
      axes: ['type', 'n'].map((name) => ({ name, label: name })),
      compare: undefined,
      place: (at) => ({ values: [TYPE, 2 + 2 * at], baseline: undefined }),
      choices: { axes: [0, 1], points: searches },
    },
  );
  return Object.assign(analysis, { optimization });
}

const optimizeView = (analysis) => searchView(analysis, analysis.optimization);
const bestOf = (analysis) => bestDisplay(analysis, analysis.optimization, 9);
const notesOf = (analysis) => textsOf(resultNotes(analysis, optimizeView(analysis)));
const reportPage = (analysis) => pageOf(analysis, optimizeView(analysis));
const drawn = (analysis) => drawnPage(analysis, optimizeView(analysis));

test("the best table has the chosen finalist's own numbers, the objective first, and no choice along an idle axis", () => {
  const subject = { point: 'id1', type: null, 'param.n': 4, feasible: true, n: 3, designsTried: 5 };
  const analysis = searched({ idle: [0] });
  expect([...recordsOf(BEST.table({ analysis }, analysis.optimization))]).toMatchObject([
    { ...subject, metric: 'cost', mean: 6, status: 'ok' },
    { ...subject, metric: 'time', mean: 2 },
  ]);
});

test.each([
  [{}, []],
  [{ feasible: false }, [/^No design was shown to be feasible\./]],
  [{ feasible: null }, [/^The search is not finished/]],
  [{ idle: [0] }, [/^type changed no result, so no choice/]],
  [{ seeminglyIdle: [0] }, [/^type changed no result where the search varied it/]],
  [{ refused: { count: 2, reason: 'too few' } }, [/refused 2 designs\. The first: too few/]],
])('a search with %j has its note', (search, notes) => {
  expect(notesOf(searched(search))).toEqual(notes.map((note) => expect.stringMatching(note)));
});

test('the frontier has the designs that no other beats in both', () => {
  const nodes = (direction, bound) =>
    frontierOf(TRIED, { direction, constraints: [bound] }).map(({ values }) => values[1]);
  expect(nodes('minimize', { atMost: 5 })).toEqual([4, 2, 1]);
  expect(nodes('maximize', { atLeast: 5 })).toEqual([1, 3, 4]);
});

test('the report names the designs on the frontier, with rough numbers', () => {
  const analysis = searched({ idle: [0] });
  expect(frontierDisplay(analysis.study, analysis.optimization, 2)).toMatchObject({
    rows: [
      ['any', '4', '≈ 2', '≈ 4', 'feasible, chosen'],
      ['any', '2', '≈ 5', '≈ 2', 'feasible'],
    ],
    more: 1,
  });
  expect(reportPage(analysis)).toContain('The designs on the frontier');
  expect(reportPage(searched({}, []))).not.toContain('frontier');
});

test("the chosen design's warnings are notes, and the report has those of the others too", () => {
  const tried = TRIED.map((each, at) => ({ ...each, warnings: ['old', at < 2 ? 'small' : 'large'] }));
  const analysis = searched({ tried });
  expect(notesOf(analysis)).toEqual(['For every design: old', 'For the chosen design: large']);
  expect(reportPage(analysis)).toContain('For 2 designs tried and not chosen: small');
});

test.each([
  ['a constraint', {}, undefined],
  ['a numeric axis', {}, []],
  ['an axis of words', { idle: [1] }, []],
])('the designs are drawn against %s, and text stays text', async (_, search, constraints) => {
  const analysis = searched(search, constraints);
  const { figures, page } = await drawn(analysis);
  expect(figures).toMatchObject([{ kind: 'designs', metric: 'cost' }]);
  expect(figures[0].svg.match(/<path[^>]*stroke="black"/g)).toHaveLength(1);
  expect(page).not.toContain(TYPE);
});

test('a probability constraint shows the share that met it, and the bound that the confirmation tests', () => {
  const cells = (bound) =>
    bestOf(searched({}, [{ metric: 'time', probability: 0.9, ...bound }])).rows.map((row) => row.slice(-2));
  // For 3 of 3 at level 0.01, the bound is the cube root of 0.01.
  expect(cells({ atMost: 3 })).toEqual([
    ['', ''],
    ['100.0%', '21.5%'],
  ]);
  expect(cells({ atLeast: 2 })[1][0]).toBe('66.6%');
  expect(bestOf(searched({})).header.at(-1).text).toBe('status');
});

test('designs of different kinds are told apart in a legend', async () => {
  const tried = [...TRIED, { ...design(2, 3, 7), values: ['small', 2], looksFeasible: false }];
  const [{ svg }] = (await drawn(searched({ tried }))).figures;
  for (const text of ['>small<', '>Type<', 'Hollow symbols look infeasible']) expect(svg).toContain(text);
});
