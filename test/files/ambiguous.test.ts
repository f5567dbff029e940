import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { Entry } from '../../coordinator/entries/entry.ts';
import { readYamlFile } from '../../coordinator/entries/yaml-file.ts';
import { loadStudy } from '../../coordinator/run/load-study.ts';
import { parametersOf } from '../../coordinator/scenario/parameters.ts';
import { ValueReader } from '../../coordinator/study/value-reader.ts';
import { traceFile } from '../../scenarios/mapreduce/workloads/trace-file.ts';
import { readerOf } from '../../workers/models/point-context.ts';
import { sandbox } from '../support/croupier.ts';
import { readContents } from '../support/simulate.ts';

describe('a number with a separator', () => {
  const schema = z.object({
    seconds: z.number(),
    count: z.int(),
    share: z.number().min(0).max(1),
    small: z.int().max(1000),
    sizes: z.array(z.int()),
    name: z.string(),
  });
  const reader = new ValueReader(parametersOf(schema), []);
  async function read(text, box = sandbox()) {
    box.write('s.yaml', text);
    return [...reader.fields(await readYamlFile(box.path('s.yaml')), '').values()].at(-1).value;
  }

  test.each([
    [
      'seconds: [43,200]',
      /s.yaml:1: 43,200 is ambiguous.*\(write 43200\).*\(write 43.2\).*\(write 43, 200 with a space/,
    ],
    ['count: [43,200]', /may be the one number 43200 \(write 43200\), or 2 numbers/],
    ['seconds: [ 43,200 ]', /write 43200/],
    ['seconds: [43,200,86,400]', /write 43200/],
    ['seconds: [43,200,86400]', /write 43200/],
    ['seconds: [21600,43,200]', /write 43200/],
    ['seconds: [21600, 43,200]', /write 43200/],
    ['seconds: [604,800]', /write 604800/],
    ['seconds: [10,800]', /write 10800/],
    ['seconds: [1,209,600]', /write 1209600.*write 1, 209, 600/],
    ['seconds: [1,00,000]', /1,00,000 is ambiguous.*write 100000/],
    ['seconds: [-1,234.5]', /write -1234.5/],
    ['seconds: [1.234,5]', /write 1234.5/],
    ['seconds: [1,5]', /write 1.5.*write 1, 5/],
    ['seconds: [1,5e3]', /write 1500/],
    ['seconds: [2,50]', /write 2.5/],
    ['seconds: [5,25]', /write 5.25/],
    ['seconds: [1,5,2,25]', /write 1.5/],
    ['share: [0,25]', /write 0.25/],
    ['seconds: 43.200', /write 43200.*write 43.2\)/],
    ['seconds: "43.200"', /write 43200/],
    ['seconds: [21600, 43.200]', /write 43200/],
    ['seconds:\n  - 1\n  - 86.400', /s.yaml:3: 86.400 is ambiguous/],
    ['count: { from: 1.000, to: 9.000, step: 2 }', /write 1000/],
    ['count: { from: 1,000, to: 9,000, step: 2 }', /the comma in 1,000 ends the value. Write 1000 or 1,/],
    ['{ seconds: 1,234.5 }', /Write 1234.5/],
    ['{ seconds: 0,5 }', /Write 0.5/],
    ['sizes: [[1, 2], [43,200]]', /write 43200/],
    ['small: &a [1,500]\nseconds: *a', /s.yaml:2.*write 1500/],
    ['{"seconds": [43,200]}', /write 43200/],
  ])('%j is refused', async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });

  test.each([
    ['seconds: [43, 200]', [43, 200]],
    ['seconds: [1,2,3]', [1, 2, 3]],
    ['seconds: [1,2,3,4]', [1, 2, 3, 4]],
    ['seconds: [100,200]', [100, 200]],
    ['seconds: [10,20,50,100,200,500]', [10, 20, 50, 100, 200, 500]],
    ['seconds: [1,10,100,1000]', [1, 10, 100, 1000]],
    ['seconds: [110,120,130]', [110, 120, 130]],
    ['seconds: [30,60]', [30, 60]],
    ['seconds: [3600,86400]', [3600, 86400]],
    ['seconds: [0.5,0.9]', [0.5, 0.9]],
    ['seconds: [1.125, 0.500, 43.20]', [1.125, 0.5, 43.2]],
    ['count: [1,5]', [1, 5]],
    ['small: [43,200]', [43, 200]],
    ['share: 1.000', 1],
    ['sizes: [2,3]', [2, 3]],
    ['name: "43.200"', '43.200'],
    ['name: 43,200', '43,200'],
    ['{"seconds":[43,200]}', [43, 200]],
  ])('%j is read as it stands', async (text, value) => {
    expect(await read(text)).toEqual(value);
  });

  test('is no matter for a list that a program wrote as JSON, or that has its spaces', async () => {
    const numbers = fc.array(
      fc.oneof(
        fc.nat(999),
        fc.nat(99_999).map((cents) => cents / 100),
      ),
      { maxLength: 5 },
    );
    await fc.assert(
      fc.asyncProperty(numbers, async (seconds) => {
        const texts = [0, 2].map((indent) => JSON.stringify({ seconds }, null, indent));
        for (const text of [...texts, `seconds: [${seconds.join(', ')}]`]) expect(await read(text)).toEqual(seconds);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test('is refused in every whole number of hours up to a month, in seconds', async () => {
    const box = sandbox();
    for (let hours = 1; hours <= 744; hours++)
      await expect(read(`seconds: [${(3600 * hours).toLocaleString('en-US')}]`, box)).rejects.toThrow('ambiguous');
  });

  test('is refused in a list that --set gives', () => {
    const take = (text) => reader.readValue('sizes', new Entry(text, [], () => '--set sizes'), '.');
    expect(() => take('[43,200]')).toThrow(/--set sizes: 43,200 is ambiguous/);
    expect(take('[1,2,3]')).toEqual([1, 2, 3]);
  });

  test.each([
    ['sweep: { mtbf: [43,200] }', {}, /write 43200/],
    ['optimize: { minimize: makespan, over: { interval: [3,600] } }', {}, /write 3600/],
    ['sweep: { mtbf: [3600, 7200] }\nexclude: [{ mtbf: [7,200] }]', {}, /write 7200/],
    ['replications: 10.000', {}, /write 10000/],
    ['', { replications: '10.000' }, /--replications: 10.000 is ambiguous/],
    ['', { set: { mtbf: '43.200' } }, /--set mtbf: 43.200 is ambiguous/],
    ['', { set: { mtbf: '43,200' } }, /no thousands separator \(43200 or 43.2\)/],
    ['sweep: { mtbf: [3600, .inf] }', {}, /must be finite. For no limit, give one that is never reached/],
    ['params: { mtbf: 43 200 }', {}, /no thousands separator/],
    ["params: { mtbf: 43'200 }", {}, /no thousands separator/],
    ['params: { mtbf: 1.209.600 }', {}, /no thousands separator/],
  ])('is refused in the study %j with %j', async (text, overrides, message) => {
    const box = sandbox({ 'study.yaml': `scenario: checkpoint\n${text}` });
    await expect(loadStudy(box.path('study.yaml'), overrides)).rejects.toThrow(message);
  });

  describe("is settled by the bounds of the study's parameter", () => {
    const model = `import { defineScenario, z } from 'croupier';
      export default defineScenario({
        name: 'm',
        params: z.object({
          share: z.number().min(0).max(1).default(0),
          small: z.int().max(1000).default(1),
          level: z.literal([1, 5]).default(1),
          real: z.number().nullable().default(null),
          weights: z.array(z.number()).default([]),
        }),
        metrics: { x: {} },
        run: () => ({ x: 1 }),
      });`;
    const load = (text, overrides = {}) =>
      loadStudy(sandbox({ 'm.ts': model, 's.yaml': `scenario: ./m.ts\n${text}` }).path('s.yaml'), overrides);

    test.each([
      ['params: { share: 1.000 }', {}, [{ share: 1 }]],
      ['', { set: { share: '1.000' } }, [{ share: 1 }]],
      ['sweep: { small: [43,200] }', {}, [{ small: 43 }, { small: 200 }]],
      ['sweep: { level: [1,5] }', {}, [{ level: 1 }, { level: 5 }]],
    ])('so %j with %j is read as it stands', async (text, overrides, given) => {
      expect((await load(text, overrides)).points.map((point) => point.given)).toEqual(given);
    });

    test.each([
      ['params: { small: 1.000 }', {}, /1.000 is ambiguous.*write 1000/],
      ['sweep: { real: [1,5] }', {}, /1,5 is ambiguous.*write 1.5/],
      ['params: { weights: [1,5] }', {}, /1,5 is ambiguous.*write 1.5/],
      ['', { set: { weights: '[1,5]' } }, /--set weights: 1,5 is ambiguous/],
    ])('so %j with %j is refused', async (text, overrides, message) => {
      await expect(load(text, overrides)).rejects.toThrow(message);
    });
  });
});

describe('a trace', () => {
  const JOBS = [
    [4, 4, 7000, 900, 60],
    [19, 15, 120, 0, 35],
    [21, 2, 88000, 4100, 0],
    [50, 29, 64, 64, 64],
    [50, 0, 310, 12, 9],
  ];
  const BASKETS = ['1 3 5 7 9 11 13', '1 3 6 7 9 12 13', '2 3 5 8 9 11 14', '2 4 5 7 10 11 13'];
  const jobs = (cells, delimiter = '\t') => JOBS.map((job, at) => cells(job, at).join(delimiter)).join('\n');
  const read = async (text, workload = 'synthetic') =>
    (await readContents(readerOf(traceFile).read, text, { workload, minSupport: 0.5, aprioriSplit: 10 })).data;

  test.each([
    ['blank names', jobs((job) => ['', ...job])],
    ['numbers for names', jobs((job, at) => [at, ...job], ' ')],
    ['numbers for names and a further column', jobs((job, at) => [at, ...job, 7])],
    ['blank names and a further column', jobs((job) => ['', ...job, 7])],
    ['some blank names', jobs((job, at) => [at % 2 ? '' : at, ...job])],
  ])('of jobs with %s runs as SWIM, and not as transactions', async (_, text) => {
    expect(await read(text)).toEqual({ swim: JOBS.map(([submit, , ...bytes]) => [submit, ...bytes]) });
    await expect(read(text, 'apriori')).rejects.toThrow(/holds SWIM jobs.*Set workload to swim/);
  });

  test('of jobs with no column of names is refused', async () => {
    await expect(read(jobs((job) => job))).rejects.toThrow('has 5 of the 6 columns');
  });

  test.each([
    ['blank names', jobs(([submit, , ...bytes]) => ['', submit, 0, ...bytes])],
    ['no names', jobs(([submit, , ...bytes]) => [submit, 0, ...bytes], ' ')],
    ['seven numbers', jobs(([submit, , ...bytes], at) => [at, submit, 0, ...bytes, 7])],
  ])('of jobs with %s and no gaps has no format until the study gives one', async (_, text) => {
    expect(await read(text)).toEqual({});
  });

  test('of transactions is mined, and does not run as SWIM', async () => {
    expect((await read(BASKETS.join('\n'))).apriori.items).toBe(14);
    expect((await read('5 2\n9 4 2 7 1 3\n2\n8 1 5')).apriori.items).toBe(8);
    expect((await read(' 1 2\t3 4\t\n2 3\t5 6\t')).apriori.items).toBe(6);
    await expect(read(BASKETS.join('\n'), 'swim')).rejects.toThrow(/holds transactions.*Set workload to apriori/);
  });

  test.each([
    ['a title', ['# baskets', ...BASKETS], 'the item "#"'],
    ['commas', BASKETS.map((row) => row.replaceAll(' ', ',')), 'Put blanks between items'],
    ['names', BASKETS.map((row, at) => `T${at} ${row}`), 'the item "T0"'],
  ])('of transactions with %s is refused, and does not run as SWIM', async (_, rows, message) => {
    await expect(read(rows.join('\n'))).rejects.toThrow(message);
  });
});
