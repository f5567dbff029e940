import { expect, test } from 'vitest';
import { comparisonsDisplay } from '../../analysis/report/display-tables.ts';
import { renderHtml } from '../../analysis/report/html.ts';
import { studyNotes } from '../../analysis/report/notes.ts';
import { notesOf, textsOf } from './report.ts';
import { analysed, series } from './support.ts';

const even = series(30, (at) => 10 + (at % 3));
const flat = series(30, () => 4);

test('doubts about metrics that are not shown are only counted, and the report keeps them', () => {
  const points = [0, 1].map((shift) => ({ x: even.map((value) => value + shift), count: flat }));
  const { analysis } = analysed(points, { metrics: { x: {}, count: {} } });
  expect(notesOf(analysis, [0])).toEqual(['The report has cautions on 1 other metric.']);
  for (const shown of [[1], undefined])
    expect(notesOf(analysis, shown)).toEqual([expect.stringMatching(/^Unreliable .* for count: every repl/)]);
});

test('the note on rare events leaves out averaged metrics', () => {
  const note = (metrics) => textsOf(studyNotes(analysed([{ x: even, y: even }], { metrics }).analysis));
  expect(note({ x: { kind: 'averaged' }, y: { kind: 'constant' } })).toEqual([]);
  expect(note({ x: { kind: 'averaged' }, y: {} })).toEqual([expect.stringContaining('seen at all in y.')]);
  expect(note({ x: {}, y: {} })).toEqual([
    expect.stringContaining('1 replication in 10 may not have been seen at all.'),
  ]);
});

const noise = series(30, (at) => (at % 2 ? 1.01 : -1));
const outlier = series(30, (at) => (at === 0 ? 40 : 10));

test.each([
  ['baseline is 0', series(30, () => 0), even],
  ['baseline may be 0', noise, even],
  ['no spread', flat, even],
  ['too skewed', outlier, outlier.map((value, at) => value + even[at])],
])('a ratio with no interval says why: %s', (reason, baseline, point) => {
  const { analysis } = analysed([{ x: baseline }, { x: point }]);
  expect(comparisonsDisplay(analysis, 0, 9).rows[0].slice(-3)).toEqual([`none: ${reason}`, 'higher', 'ok']);
});

const pageWith = (header) =>
  renderHtml({ kind: 'run', title: '', notes: [], blocks: [{ type: 'table', header, rows: [], more: 0 }] }, new Map());

test('a long heading may wrap between its words, and stays text', () => {
  expect(pageWith([{ text: 'checkpointCost<' }])).toContain('checkpoint<wbr>Cost&#60;');
});

test('a table with many columns is set smaller', () => {
  const isWide = (count) => pageWith(series(count, () => ({ text: 'a' }))).includes('class="wide"');
  expect([isWide(6), isWide(12)]).toEqual([false, true]);
});
