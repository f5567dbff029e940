import { parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { csvOf, jsonOf } from '../../analysis/export/text.ts';
import { defineTable, recordsOf } from '../../analysis/results/table-definition.ts';
import { byPointAndMetric } from '../../analysis/results/tables.ts';
import { allTables } from '../../coordinator/run/planners.ts';
import { parquetOf } from '../../coordinator/run/side-threads.ts';
import { analysed } from './support.ts';

const { analysis } = analysed([{ x: [1, 3] }, { x: [2, 8] }]);
const meansWith = (more) =>
  defineTable({
    points: (analysis) => byPointAndMetric(analysis, (point) => analysis.results[point].estimates),
    columns: { mean: { type: 'number', cell: ({ row }) => row.mean }, ...more },
  });
const csv = (definition) => [...csvOf(definition.table({ analysis }))].join('');
const headerOf = (definition) => `${csv(definition).split('\n')[0]}\n`;

test('one declaration puts a new column in the rows, in every format and in the header that is recognised', async () => {
  const before = meansWith({});
  const after = meansWith({ total: { type: 'integer', cell: ({ row }) => row.n * row.mean, addedLater: true } });
  const table = after.table({ analysis });
  const rows = [
    { point: 'id0', policy: 'p0', mean: 2, total: 4 },
    { point: 'id1', policy: 'p1', mean: 5, total: 10 },
  ];
  expect(table.columns.at(-1)).toEqual({ name: 'total', type: 'integer' });
  expect([...recordsOf(table)]).toEqual(rows);
  expect(csv(after)).toBe('point,policy,mean,total\nid0,p0,2,4\nid1,p1,5,10\n');
  expect(JSON.parse([...jsonOf(table)].join(''))).toEqual(rows);
  const pieces = [];
  for await (const piece of parquetOf(table)) pieces.push(piece);
  const read = await parquetReadObjects({ file: new Uint8Array(Buffer.concat(pieces)).buffer });
  expect(read.map((row) => ({ ...row, total: Number(row.total) }))).toEqual(rows);
  expect(headerOf(after)).toMatch(after.header);
  expect(headerOf(before)).toMatch(after.header);
  expect(headerOf(after)).not.toMatch(before.header);
});

test.each([
  ['summary', 'point,load,metric,n,failed,mean,sd,low,high,method,status'],
  ['replications', 'point,load,replication,wait,error'],
  ['comparisons', 'point,policy,metric,baseline,n,difference,low,high,ratio,ratioLow,ratioHigh,verdict,status'],
  ['robustness', 'point,load,metric,n,change,low,high,withinTolerance,status'],
  ['best', 'point,nodes,feasible,metric,n,mean,low,high,designsTried,status'],
  ['best', 'point,nodes,feasible,metric,n,mean,low,high,designsTried'],
  [undefined, 'point,load,metric,n,mean'],
])('a stored header is that of the table %s: %s', (name, header) => {
  expect([...allTables()].find(([, table]) => table.header.test(`${header}\n`))?.[0]).toBe(name);
});
