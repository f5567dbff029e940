// The declared rates of rare events, against the replications that those events really move.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import checkpoint from '../../scenarios/checkpoint/index.ts';
import { equivalentCount } from '../../scenarios/kernel/rare-events.ts';
import mapreduce from '../../scenarios/mapreduce/index.ts';
import query from '../../scenarios/query/index.ts';
import sizing from '../../scenarios/sizing/index.ts';
import workflow from '../../scenarios/workflow/index.ts';
import { setUp, simulate } from '../support/simulate.ts';

/** The rarest of the disturbances that bear on the metric, or undefined if none does. */
function declared(scenario, given, metric, files = {}) {
  const rates = setUp(scenario, given, files)
    .disturbances.filter(({ perReplication, metrics }) => perReplication > 0 && (metrics?.includes(metric) ?? true))
    .map(({ perReplication }) => perReplication);
  return rates.length === 0 ? undefined : Math.min(...rates);
}

/**
 * Runs the point with its disturbance and without, on the same streams, and counts the replications whose metric
 * differs by more than `above`. The declared rate must not be over that by three standard errors, nor under a quarter of it.
 */
function expectRate(scenario, given, without, metric, replications, { above = 0, files = {} } = {}) {
  const disturbed = simulate(scenario, given, { replications, files });
  const calm = simulate(scenario, { ...given, ...without }, { replications, files });
  const moved = disturbed.filter((row, at) => Math.abs(row[metric] - calm[at][metric]) > above + 1e-6).length;
  const expected = replications * -Math.expm1(-declared(scenario, given, metric, files));
  expect(moved).toBeGreaterThan(10);
  expect(expected).toBeLessThan(moved + 3 * Math.sqrt(moved));
  expect(expected).toBeGreaterThan(moved / 4);
}

describe('the equivalent count', () => {
  test('is the count for one size, and near that of the large events where they decide the skewness', () => {
    expect(equivalentCount([{ count: 0.25, size: 7 }])).toBeCloseTo(0.25, 12);
    // (1 + 100)^3 / (1 + 100,000)^2
    const kinds = [
      { count: 1, size: 1 },
      { count: 1e-4, size: 1000 },
    ];
    expect(equivalentCount(kinds)).toBeCloseTo(101 ** 3 / 100_001 ** 2, 12);
    expect(equivalentCount([{ count: 3, size: 0 }])).toBe(0);
  });

  test('is never above the sum of the counts', () => {
    const amount = fc.double({ min: 1e-9, max: 1e21, noNaN: true });
    fc.assert(
      fc.property(fc.array(fc.record({ count: amount, size: amount })), (kinds) => {
        const total = kinds.reduce((sum, { count }) => sum + count, 0);
        expect(equivalentCount(kinds)).toBeLessThanOrEqual(total * (1 + 1e-12));
      }),
      { seed: 1 },
    );
  });
});

describe('processor failures', () => {
  const NONE = { failureDistribution: 'none' };

  test.each([
    [{ policy: 'daly', mtbf: 2e6 }, 'makespan', 0],
    [{ policy: 'none', mtbf: 2e6 }, 'makespan', 0],
    [{ policy: 'daly', mtbf: 2e6, failureDistribution: 'weibull', weibullShape: 0.5 }, 'makespan', 0],
    [{ policy: 'mirrored', mtbf: 2e6 }, 'failures', 0],
    // A write and a restart take 60 s each, so a longer delay is lost work.
    [{ policy: 'mirrored', mtbf: 3e5 }, 'makespan', 180],
    [{ policy: 'mirrored', mtbf: 6e5, intervalRule: 'fixed', interval: 1e6 }, 'makespan', 0],
  ])('of checkpoint at %j move %s as often as declared', (given, metric, above) => {
    expectRate(checkpoint, { work: 86400, ...given }, NONE, metric, 8000, { above });
  });

  test.each([
    [{ policy: 'daly', mtbf: 5e6 }, 'makespan', 0],
    [{ policy: 'fausit', mtbf: 5e6 }, 'processorTime', 360],
    [{ policy: 'mirror-all', mtbf: 345600 }, 'makespan', 180],
    [{ policy: 'primary-backup', mtbf: 5e6 }, 'makespan', 0],
    [{ policy: 'primary-backup', mtbf: 5e5, deadlineFactor: 1 }, 'makespan', 0],
  ])('of workflow at %j move %s as often as declared', (given, metric, above) => {
    expectRate(workflow, given, NONE, metric, 4000, { above });
  });

  test('are w / M for one copy, bear on no proportion, and are not declared when they are off', () => {
    expect(declared(checkpoint, { work: 1000, mtbf: 1e6 }, 'makespan')).toBeCloseTo(0.001, 12);
    expect(declared(checkpoint, { work: 1000, mtbf: 1e6 }, 'deadlineMet')).toBeUndefined();
    expect(declared(workflow, NONE, 'makespan')).toBeUndefined();
  });
});

describe('disturbances of the cluster', () => {
  const CALM = { nodeMtbf: 0, stragglerProbability: 0, slowNodeFraction: 0 };
  const JOBS = { cluster: 'hp-ml110-g4:4', jobs: 2, medianInputMb: 500, inputSigma: 0.3 };
  const QUERY = { cluster: 'hp-ml110-g4:4', query: 'q6', scaleFactor: 1 };
  const SORT = { nodes: 4, dataScale: 0.05, reducers: 4 };

  test.each([
    ['mapreduce', { ...JOBS, nodeMtbf: 2000 }, 'wastedSeconds'],
    ['mapreduce', { ...JOBS, stragglerProbability: 0.01 }, 'meanJobTime'],
    ['mapreduce', { ...JOBS, slowNodeFraction: 0.04 }, 'meanJobTime'],
    ['query', { ...QUERY, nodeMtbf: 500 }, 'wastedSeconds'],
    ['query', { ...QUERY, stragglerProbability: 0.02 }, 'queryTime'],
    ['sizing', { ...SORT, nodeMtbf: 4000 }, 'runTime'],
    ['sizing', { ...SORT, stragglerProbability: 0.01 }, 'runTime'],
    ['sizing', { ...SORT, slowNodeFraction: 0.04 }, 'runTime'],
  ])('of %s at %j move %s as often as declared', (name, given, metric) =>
    expectRate({ mapreduce, query, sizing }[name], given, CALM, metric, 400),
  );

  test('move the makespan of a SWIM workload only among its last jobs', () => {
    const swim = [0, 1000, 2000, 3000, 4000, 5000].map((submit) => [submit, 5e8, 2e8, 1e8]);
    const files = { traceFile: { swim } };
    const given = { cluster: JOBS.cluster, workload: 'swim', swimScale: 1, stragglerProbability: 0.02 };
    expectRate(mapreduce, given, CALM, 'makespan', 400, { files });
    const ofAll = declared(mapreduce, given, 'meanJobTime', files);
    expect(ofAll / declared(mapreduce, given, 'makespan', files)).toBeCloseTo(6, 9);
  });

  test('are not declared where they are off or change nothing', () => {
    expect(declared(mapreduce, {}, 'makespan')).toBeUndefined();
    expect(declared(mapreduce, { stragglerProbability: 0.01, stragglerSlowdown: 1 }, 'makespan')).toBeUndefined();
    expect(declared(sizing, { slowNodeFraction: 1 }, 'runTime')).toBeUndefined();
    expect(declared(query, { ...QUERY, nodeMtbf: 1e6 }, 'resultRows')).toBeUndefined();
  });
});

test('a broadcast falls back as often as declared, and one far below the limit is not declared', () => {
  const given = { cluster: 'hp-ml110-g4:2', planner: 'cost-based', scaleFactor: 0.1, taskMemoryMb: 2 };
  expectRate(query, given, { estimateSigma: 0 }, 'broadcastFallbacks', 400);
  expect(declared(query, { ...given, taskMemoryMb: 1000 }, 'queryTime')).toBeUndefined();
});

test('a design of 5 tasks draws the one outlier of 100 traced times in 1 run of 20', () => {
  const stages = [{ id: '0', parents: [], cpuSeconds: 1990, taskSeconds: [1000, ...Array(99).fill(10)] }];
  const sizes = { inputMb: 0, shuffleReadMb: 0, shuffleWriteMb: 0, outputMb: 0 };
  const profileFile = { kind: 'spark', sourceNodes: 1, sourceSlots: 2, stages: [{ ...sizes, ...stages[0] }] };
  const given = { splitFactor: 20, runCv: 0, taskStartup: 0 };
  expect(declared(sizing, given, 'runTime', { profileFile })).toBeCloseTo(0.05, 12);
  const rows = simulate(sizing, given, { replications: 2000, files: { profileFile } });
  const slow = rows.filter(({ runTime }) => runTime > 1000).length;
  const expected = 2000 * (1 - 0.99 ** 5);
  expect(Math.abs(slow - expected)).toBeLessThan(4 * Math.sqrt(expected));
});
