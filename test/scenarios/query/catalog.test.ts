import { expect, test } from 'vitest';
import statistics from '../../../scenarios/query/bundled/tpch-sf1-catalog.json' with { type: 'json' };
import { catalogSchema, readCatalog } from '../../../scenarios/query/catalog/read.ts';
import { readContents } from '../../support/simulate.ts';
import { int, table } from './support.ts';

const read = async (tables) => (await readContents(readCatalog, JSON.stringify({ tables }, null, 1))).data;
const withColumn = (column, more) => ({ t: table(10, { a: column }, more) });

test('names lose their case, dates become days, and numbers may be in quotes', async () => {
  const columns = {
    Day: { Type: 'DATE', width: '4', NDV: 3, min: '1970-01-02', max: '1970-01-04 12:00:00' },
    n: { type: 'number', width: 8, ndv: 2, min: '-1.5', max: 2, top_fraction: null },
    s: { type: 'string', width: 8, ndv: 2, min: 'a', max: 'z' },
  };
  const [sales] = await read({ 'DB.Sales': table(10, columns, { partitionedBy: 'DAY' }) });
  expect(sales).toMatchObject({ name: 'db.sales', partitionedBy: 'day', scales: false });
  expect(sales.columns.map(({ name, range }) => [name, range])).toEqual([
    ['day', { min: 1, max: 3.5 }],
    ['n', { min: -1.5, max: 2 }],
    ['s', undefined],
  ]);
});

test.each([
  [{}, 'tables is empty'],
  [{ t: table(10, {}) }, 'tables.t.columns is empty'],
  [{ t: table(1, { a: int(1) }), T: table(1, { a: int(1) }) }, 'tables.T is given twice'],
  [withColumn(int(0)), 'tables.t.columns.a.ndv is 0'],
  [withColumn(int(5, { min: 9 })), 'has a min of 9, above its max of 5'],
  [withColumn(int(5, { max: undefined })), 'a.max is missing'],
  [withColumn(int(5, { max: '1,5' })), 'a.max is "1,5", but it must be a number'],
  [withColumn(int(5, { type: 'date', min: '01/02/2024' })), 'a.min is "01/02/2024", but it must be a date such as'],
  [withColumn(int(5, { topFraction: 30 })), 'topFraction is 30'],
  [withColumn(int(5), { partitionBy: 'a' }), 'Did you mean "partitionedBy"?'],
  [withColumn(int(5), { hashedBy: { column: 'b', partitions: 2 } }), 'names "b", which is no column. Choose from: a'],
])('refuses %j', async (tables, message) => {
  await expect(read(tables)).rejects.toMatchObject({
    message: expect.stringContaining(message),
    line: expect.any(Number),
  });
});

test('the bundled catalogue fits the schema as it stands', () => {
  expect(catalogSchema.parse(statistics)).toEqual(statistics);
});
