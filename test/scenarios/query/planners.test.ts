// Each rule, on a case that can be worked by hand. Every column is 10 bytes wide.

import { describe, expect, test } from 'vitest';
import { sum } from '../../../scenarios/kernel/sum.ts';
import { expectMean } from '../../support/simulate.ts';
import { execution, expectAllClose, expectClose, int, oneType, point, run, runs, stagesOf, table } from './support.ts';

const tables = {
  big: table(1e7, { k: int(1e6), g: int(100, { topFraction: 0.5 }), v: int(1000), w: int(10) }),
  mid: table(1e6, { k: int(1e6), s: int(100) }),
  other: table(1e6, { k: int(1e6), o: int(100) }),
  small: table(100, { s: int(100), n: int(10) }),
};
const JOIN = 'SELECT v FROM big JOIN mid ON big.k = mid.k WHERE w = 1';
const HINTED = 'SELECT /*+ MAPJOIN(mid) */ v FROM big JOIN mid ON big.k = mid.k';
const withAndWithout = (rule, metric, given) =>
  ['', rule].map((disabledRules) => run({ tables, ...given, disabledRules })[metric]);
/** Tasks take no time, so only the start-ups of jobs remain. */
const FREE = {
  nodeTypes: [{ ...oneType(100)[0], diskRate: 1e12, netRate: 1e12 }],
  cluster: 'box:1',
  ...{ taskStartup: 0, scanCycles: 0, rowCycles: 0, sortCycles: 0 },
};

describe.each(['hive', 'dryadlinq'])('%s', (planner) => {
  test('predicate-pushdown and column-pruning shrink the shuffle', () => {
    expectAllClose(withAndWithout('predicate-pushdown', 'shuffledMb', { planner, sql: JOIN }), [20 + 10, 300 + 10]);
    expectAllClose(withAndWithout('column-pruning', 'shuffledMb', { planner, sql: JOIN }), [20 + 10, 40 + 20]);
  });

  test('a columnar table is read only in the columns needed', () => {
    const given = {
      planner,
      tables: { big: { ...tables.big, format: 'columnar' } },
      sql: 'SELECT v FROM big WHERE w = 1',
    };
    expectAllClose(withAndWithout('column-pruning', 'scannedMb', given), [200, 400]);
  });

  test('the result is replicated', () => {
    const given = { planner, tables, sql: 'SELECT v FROM big', nodeTypes: oneType(), cluster: 'box:2' };
    expectClose(run(given).networkMb, 100);
  });
});

describe('hive', () => {
  test('a join, worked in full', () => {
    // Four maps of big and one of mid feed one reducer, which joins a million rows with a million.
    const log2 = Math.log2;
    const cycles = 50 * (420e6 + 30e6) + 1000 * (1e7 + 2e6) + 100 * 1e6 * (log2(250_000) + log2(1e6));
    const given = { tables, sql: JOIN, nodeTypes: oneType(), cluster: 'box:1' };
    expect(run(given)).toMatchObject({ jobs: 1, stages: 3, tasks: 6 });
    expectClose(run(given).cpuSeconds, cycles / 2e9);
    expectClose(execution(given).outcome.usage.diskMb, 420 + 30 + 30 + 10);
  });

  test('jobs start up one after another, and independent ones side by side', () => {
    expectClose(run({ ...FREE, query: 'q5' }).queryTime, 70);
    const sql = 'SELECT a.k FROM (SELECT k FROM big GROUP BY k) a JOIN (SELECT k FROM mid GROUP BY k) b ON a.k = b.k';
    const { jobs, queryTime, materializedMb } = run({ ...FREE, tables, sql });
    expectAllClose([jobs, queryTime, materializedMb], [3, 20, 20]);
  });

  test('join-merge takes joins on the same key only', () => {
    const sql = 'SELECT v FROM big JOIN mid ON big.k = mid.k JOIN other ON other.k = mid.k';
    expect(withAndWithout('join-merge', 'jobs', { sql })).toEqual([1, 2]);
    expectAllClose(withAndWithout('join-merge', 'shuffledMb', { sql }), [220, 420]);
    expect(run({ tables, sql: sql.replace('other.k = mid.k', 'o = s') }).jobs).toBe(2);
    expect(run({ tables, sql: sql.replace('JOIN other', 'LEFT JOIN other') }).jobs).toBe(2);
  });

  test.each([
    [HINTED, 1, 0],
    ['SELECT /*+ MAPJOIN(mid) */ v FROM mid JOIN big ON big.k = mid.k', 1, 0],
    ['SELECT /*+ MAPJOIN(m) */ v FROM big JOIN (SELECT k FROM mid) m ON big.k = m.k', 2, 10],
    ['SELECT /*+ MAPJOIN(small) */ n FROM other JOIN mid ON other.k = mid.k JOIN small ON small.s = o', 2, 10],
  ])('%s', (sql, jobs, materializedMb) => {
    const metrics = run({ ...FREE, tables, sql });
    expectAllClose([metrics.jobs, metrics.queryTime, metrics.materializedMb], [jobs, 10 * jobs, materializedMb]);
  });

  test('a broadcast adds the small side to the disk and the join of every task', () => {
    const given = { tables, sql: HINTED, nodeTypes: oneType(), cluster: 'box:1' };
    expectClose(execution(given).outcome.usage.diskMb, 20 + 10 + 400 + 4 * 10 + 100);
    expectClose(run(given).cpuSeconds, (50 * 420e6 + 1000 * (1e7 + 4 * 1e6)) / 2e9);
  });

  test('a broadcast over half of the memory costs a start-up and becomes a shuffle', () => {
    expect(run({ tables, sql: HINTED, taskMemoryMb: 20 })).toMatchObject({ broadcastFallbacks: 0, shuffledMb: 0 });
    const given = { ...FREE, tables, sql: HINTED, taskMemoryMb: 19 };
    const { broadcastFallbacks, shuffledMb, queryTime } = run(given);
    expectAllClose([broadcastFallbacks, shuffledMb, queryTime], [1, 210, 20]);
    expect(point(given).warnings).toEqual([expect.stringContaining('MAPJOIN names 1 input')]);
  });

  test('map-aggregation only where it halves the rows, and a partial average takes 16 bytes', () => {
    const sql = 'SELECT g, avg(v) FROM big GROUP BY g';
    expectAllClose(withAndWithout('map-aggregation', 'shuffledMb', { sql }), [(4 * 100 * 26) / 1e6, 200]);
    expectClose(run({ tables, sql: 'SELECT k FROM mid GROUP BY k' }).shuffledMb, 10);
  });

  test('a common key loads one reducer, unless skewedGroupBy spreads it', () => {
    const given = {
      tables,
      sql: 'SELECT g FROM big GROUP BY g',
      disabledRules: 'map-aggregation',
      bytesPerReducerMb: 100,
    };
    expectAllClose(stagesOf(given)[1].inputs[0].shares, [0.5, 1 / 6, 1 / 6, 1 / 6]);
    const [, spread, , last] = stagesOf({ ...given, skewedGroupBy: true });
    expect(spread.inputs[0].shares).toEqual([0.25, 0.25, 0.25, 0.25]);
    expectAllClose([spread.output.rows, last.tasks, last.output.rows], [400, 1, 100]);
  });

  test('a job has at most 999 reducers', () => {
    expect(stagesOf({ tables, sql: JOIN, bytesPerReducerMb: 0.01 }).at(-1).tasks).toBe(999);
  });
});

describe('dryadlinq', () => {
  const planner = 'dryadlinq';
  const hashed = (big, mid) => ({
    big: { ...tables.big, hashedBy: { column: 'k', partitions: big } },
    mid: { ...tables.mid, hashedBy: mid && { column: 'k', partitions: mid } },
  });

  test('pays one start-up, and ignores hints', () => {
    expectClose(run({ ...FREE, planner, query: 'q5' }).queryTime, 10);
    expectClose(run({ planner, tables, sql: HINTED }).shuffledMb, 210);
  });

  test('without pipelining each operator is a stage', () => {
    expect(withAndWithout('pipelining', 'stages', { planner, sql: JOIN })).toEqual([3, 4]);
    const [scan] = stagesOf({ planner, tables, sql: JOIN, disabledRules: 'pipelining' });
    expectClose(scan.outputMb, 300);
  });

  test.each([
    [8, undefined, { stages: 2, tasks: 8 + 1, shuffledMb: 10 }],
    [8, 8, { stages: 1, tasks: 8, shuffledMb: 0, scannedMb: 420 }],
    [8, 5, { stages: 2, tasks: 8 + 5, shuffledMb: 10 }],
  ])('tables hashed into %s and %s partitions', (big, mid, expected) => {
    expect(run({ planner, tables: hashed(big, mid), sql: JOIN })).toMatchObject(expected);
  });

  test('grouping reuses a partitioning on a subset of its keys, by any equal column', () => {
    const stages = (keys) =>
      run({ planner, tables: hashed(8, 8), sql: `${JOIN.replace('v', 'count(*)')} GROUP BY ${keys}` }).stages;
    expect([stages('mid.k, g'), stages('big.k')]).toEqual([1, 1]);
    expect(stages('g')).toBeGreaterThan(1);
  });

  test('eager-aggregation applies even where it saves little', () => {
    const given = { planner, sql: 'SELECT k FROM mid GROUP BY k' };
    expectAllClose(withAndWithout('eager-aggregation', 'shuffledMb', given), [10 * (1 - (1 - 1e-6) ** 1e6), 10]);
  });

  test('each partition sends only its first rows to the merge', () => {
    expectClose(run({ planner, tables, sql: 'SELECT v FROM big ORDER BY v LIMIT 10' }).shuffledMb, (4 * 10 * 10) / 1e6);
  });

  test('dynamic-repartition follows the true sizes, and otherwise the estimates hold', () => {
    const given = { planner, tables, sql: JOIN, estimateSigma: 1, partitionMb: 4 };
    for (const { tasks, shuffledMb } of runs(given, 10)) expect(tasks).toBe(5 + Math.ceil(shuffledMb / 4));
    for (const { tasks } of runs({ ...given, disabledRules: 'dynamic-repartition' }, 10)) expect(tasks).toBe(5 + 8);
  });

  test('a failure makes finished stages run again, which under hive never reaches an earlier job', () => {
    const late = (name) => {
      const failing = { planner: name, query: 'q5', scaleFactor: 5, nodeMtbf: 300, repairTime: 10, detectDelay: 1 };
      return [1, 2, 3, 4, 5].flatMap((seed) => {
        const { submission } = execution(failing, seed);
        return [...submission.stages]
          .filter(([, { usage, taskCount }]) => usage.successes > taskCount)
          .map(([stage]) => stage);
      });
    };
    expect(late('dryadlinq').some(({ blockMb }) => blockMb === undefined)).toBe(true);
    expect(new Set(late('hive').map(({ output }) => output.purpose))).toEqual(new Set(['shuffle']));
  });
});

describe('cost-based', () => {
  const planner = 'cost-based';

  test('broadcasts up to broadcastMb', () => {
    const sql = HINTED.replace('MAPJOIN(mid)', '').replace('/*+', '/*');
    expect([10, 9.9].map((broadcastMb) => run({ planner, tables, sql, broadcastMb }).shuffledMb)).toEqual([0, 210]);
  });

  test('falls back as often as the true size passes half of the memory', () => {
    // The estimate is 1 MB, so a fallback needs an error above e, which has probability 1 - Phi(1).
    const sql = 'SELECT v FROM big JOIN mid ON big.k = mid.k WHERE s <= 10';
    const results = runs(
      { ...FREE, planner, tables, sql, taskStartup: 1e-9, estimateSigma: 1, taskMemoryMb: 2 * Math.E },
      1000,
    );
    expectMean(
      results.map(({ broadcastFallbacks }) => broadcastFallbacks),
      0.158655,
    );
    for (const { queryTime, broadcastFallbacks } of results) expectClose(queryTime, 10 + 10 * broadcastFallbacks);
  });

  test('keeps the written order of more than ten inputs, and says so once', () => {
    const chain = (inputs) =>
      `SELECT 1 FROM mid m0 ${Array.from({ length: inputs - 1 }, (_, at) => `JOIN mid m${at + 1} ON m${at}.k = m${at + 1}.k`).join(' ')}`;
    expect(point({ planner, tables, sql: chain(10) }).warnings).toEqual([]);
    const { warnings, prepared } = point({ planner, tables, sql: chain(40) });
    expect(warnings).toEqual([expect.stringContaining('40 inputs')]);
    expect(prepared.fired).not.toContain('join-reorder');
  });

  test('with both of its rules off, it is dryadlinq to the last bit', () => {
    const given = { query: 'q5', estimateSigma: 0.5, taskCv: 0.2 };
    expect(runs({ ...given, planner, disabledRules: 'join-reorder, auto-broadcast' }, 3)).toEqual(
      runs({ ...given, planner: 'dryadlinq' }, 3),
    );
  });
});

describe('wrong estimates', () => {
  test('a filter and an equality each have a lognormal error of their own', () => {
    const logs = runs({ tables, sql: JOIN.replace('w = 1', 'v = 1 AND w = 1'), estimateSigma: 0.5 }, 1500).map(
      ({ resultRows }) => Math.log(resultRows / 1000),
    );
    expectMean(logs, 0);
    expectMean(
      logs.map((log) => log * log),
      2 * 0.25,
    );
  });

  test('a filter keeps at most every row, and maxQError is the ratio either way', () => {
    const results = runs({ tables, sql: 'SELECT k FROM mid WHERE s <= 80', estimateSigma: 1 }, 40);
    expect(Math.max(...results.map(({ resultRows }) => resultRows))).toBe(1e6);
    for (const { resultRows, maxQError } of results)
      expectClose(maxQError, Math.max(resultRows / 8e5, 8e5 / resultRows));
  });

  test('a scan of pruned partitions never gives more rows than it reads', () => {
    const given = {
      tables: { mid: { ...tables.mid, partitionedBy: 's' } },
      sql: 'SELECT k FROM mid WHERE s = 1 AND k > 5',
      estimateSigma: 1,
    };
    const read = runs(given, 20).map(({ scannedMb, resultRows }) => scannedMb / ((resultRows * 20) / 1e6));
    expectClose(Math.min(...read), 1);
    expect(sum(read)).toBeGreaterThan(21);
  });
});
