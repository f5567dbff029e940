// A planner that the product does not have, plugged in by one entry in the list of planners.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { numberColumn } from '../../analysis/report/model.ts';
import { defineTable } from '../../analysis/results/table-definition.ts';
import { costOf } from '../../coordinator/check/pilot.ts';
import { loadStudy } from '../../coordinator/run/load-study.ts';
import { PLANNERS } from '../../coordinator/run/planners.ts';
import { openRun, runStudy } from '../../index.ts';
import { model, sandbox } from '../support/croupier.ts';

const SPAN = { from: 0, count: 4 };

/** Doubles `size` from 1 until the mean of the first metric reaches the limit. */
function doubling({ section, points }, results, track) {
  const demands = [];
  for (let size = 1; ; size *= 2) {
    const point = points.at(track, { size });
    if (point !== undefined) demands.push({ point, ...SPAN });
    if (point === undefined || !results.holds(point.key, SPAN)) return { demands, size, done: false };
    const [{ columns }] = results.sample(point.key, SPAN).blocks();
    if (columns[0].reduce((sum, value) => sum + value) / SPAN.count >= section.limit)
      return { demands, size, done: true };
  }
}

PLANNERS.push({
  section: {
    key: 'double',
    schema: { type: 'number' },
    stored: z.object({ limit: z.number() }).optional(),
    read: (entry) => entry && { limit: entry.number() },
    axes: () => [{ name: 'size', values: [1] }],
    terms: () => ({ replications: SPAN.count }),
  },
  firstPoint: ({ points }, track) => points.require(track, { size: 1 }),
  create: (context, results) => ({
    tracks: context.points.tracks.length,
    adaptive: true,
    plan: (track) => doubling(context, results, track),
    decide: () =>
      context.points.tracks.map((track) => doubling(context, results, track)).map(({ size, done }) => ({ size, done })),
  }),
  cost: (_, points) => ({ counts: points.map(() => 40), kind: 'estimate', remarks: [], summary: () => 'Doubling.' }),
  decisions: z.array(z.object({ size: z.number(), done: z.boolean() })),
  result: ({ points }, decisions) => ({
    rows: decisions.map(({ size }, track) => ({ point: points.require(track, { size }), ...SPAN })),
    chosen: decisions.map(({ done }, chosen) => ({ chosen, feasible: done || null })),
    answer: decisions.map(({ size }) => Math.log2(size)),
  }),
  tables: {
    doublings: defineTable({
      needs: { section: 'double', advice: 'this study doubles nothing.' },
      points: ({ study }, steps = []) => steps.map((count, at) => ({ point: study.points[at], items: [count] })),
      columns: { doublings: { type: 'integer', cell: (count) => count } },
    }),
  },
  view: (_, steps) => ({
    title: 'Doublings',
    goal: 'The first size that reaches the limit',
    pointNoun: 'size',
    metrics: [0],
    file: 'doublings.csv',
    answer: () => ({ header: [numberColumn('doublings')], rows: steps.map((count) => [String(count)]), more: 0 }),
  }),
  figures: [],
});

const FILES = {
  'm.ts': model(
    'params: z.object({ rate: z.number(), size: z.int().default(1) }), metrics: { load: {} }, run: ({ params, replication }) => ({ load: params.rate * params.size + replication - 1.5 })',
  ),
  's.yaml': 'scenario: ./m.ts\nsweep: { rate: [3, 20] }\ndouble: 100',
};

test('a planner of its own brings a section, a plan, a cost, stored decisions, a table and a view', async () => {
  const box = sandbox(FILES);
  expect(costOf(await loadStudy(box.path('s.yaml'))).counts).toEqual([40, 40]);
  const options = { out: box.path('run'), threads: 1 };
  expect((await runStudy(box.path('s.yaml'), options)).complete).toBe(true);

  // 3 × 64 and 20 × 8 are the first to reach 100, at the seventh size and at the fourth.
  const run = await openRun(box.path('run'));
  expect(run.rows('summary')).toMatchObject([
    { rate: 3, size: 64, mean: 192 },
    { rate: 20, size: 8, mean: 160 },
  ]);
  expect(run.rows('doublings').map(({ doublings }) => doublings)).toEqual([6, 3]);
  expect(box.computed('run')).toBe(4 * (7 + 4));
  expect(box.read('run/doublings.csv')).toMatch(/^point,rate,size,doublings\n/);
  expect(box.read('run/report.html')).toContain('The first size that reaches the limit');

  box.write('s.yaml', FILES['s.yaml'].replace('double: 100', 'replications: 2'));
  await runStudy(box.path('s.yaml'), { ...options, report: false });
  expect(existsSync(box.path('run/doublings.csv'))).toBe(false);
});
