import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { Engine } from '../../../scenarios/hybrid-network/engine.ts';
import scenario from '../../../scenarios/hybrid-network/index.ts';
import { workloads } from '../../../scenarios/hybrid-network/workloads/index.ts';
import { seededStreams } from '../../../scenarios/kernel/index.ts';
import { sandbox } from '../../support/croupier.ts';
import { estimate, expectMean, setUp, simulate } from '../../support/simulate.ts';
import { listOf, POLICIES, recorder, run, runFlows } from './support.ts';

function flowsOf(given, replication = 0) {
  const { params } = setUp(scenario, given);
  const { job, arrivalSec, src, dst, mb, width } = workloads[params.workload].traffic(
    params,
    seededStreams(1)(replication),
  );
  return job.map((_, at) => ({
    job: job[at],
    arrivalSec: arrivalSec[at],
    src: src[at],
    dst: dst[at],
    mb: mb[at],
    width: width[at],
  }));
}

const pairOf = ({ src, dst }) => [src, dst].sort().join();

describe('hot-pairs', () => {
  test('offers its load in lognormal sizes', () => {
    const flows = flowsOf({ jobs: 20000, sizeCv: 2 });
    const logs = flows.map(({ mb }) => Math.log(mb) - (Math.log(100) - Math.log(5) / 2));
    expectMean(
      flows.map(({ arrivalSec }, at) => arrivalSec - (flows[at - 1]?.arrivalSec ?? 0)),
      100 / (0.5 * 16 * 250),
    );
    expectMean(logs, 0);
    expectMean(
      logs.map((value) => value * value),
      Math.log(5),
    );
  });

  test('keeps its disjoint hot pairs for a period, and then draws again', () => {
    const flows = flowsOf({ hotFraction: 1, hotPairs: 3 });
    const periods = [0, 1, 2, 3, 4, 5, 6, 7].map((period) =>
      flows.filter(({ arrivalSec }) => Math.floor(arrivalSec / 10) === period),
    );
    for (const during of periods) {
      expect(new Set(during.map(pairOf)).size).toBe(3);
      expect(new Set(during.map(({ src }) => src)).size).toBe(6);
    }
    expect(new Set(periods.flat().map(pairOf)).size).toBeGreaterThan(15);
  });

  test('sends the hot fraction to the hot pair, and the rest anywhere', () => {
    const flows = flowsOf({ jobs: 20000, racks: 5, hotPairs: 1, hotFraction: 0.3, hotShiftSec: 1e9 });
    const hot = pairOf(flowsOf({ racks: 5, hotPairs: 1, hotFraction: 1 })[0]);
    expect(new Set(flows.map(({ src, dst }) => `${src} ${dst}`)).size).toBe(20);
    expectMean(
      flows.map((flow) => Number(pairOf(flow) === hot)),
      0.3 + 0.7 / 10,
    );
  });

  test('takes no longer for hot pairs that last a nanosecond', () => {
    expect(new Set(flowsOf({ hotFraction: 1, hotShiftSec: 1e-9 }).map(pairOf)).size).toBe(120);
  });

  // Means and standard errors of 10 runs of an independent implementation.
  test.each([
    ['packet-only', 9.5, 0.5],
    ['rotor', 3.8, 0.1],
    ['c-through', 0.813, 0.004],
    ['helios', 0.812, 0.004],
    ['full-bisection', 0.794, 0.004],
  ])('under %s has a mean job time of %f s', (policy, reference, error) => {
    const { mean, se } = estimate(
      simulate(scenario, { policy }, { replications: 20 }).map(({ meanJobSec }) => meanJobSec),
    );
    expect(Math.abs(mean - reference)).toBeLessThan(4 * Math.hypot(se, error));
  });
});

test('migrations have racks of their own, which change between replications', () => {
  const [first, second] = [0, 1].map((replication) =>
    flowsOf({ workload: 'vm-migration', migrations: 8 }, replication),
  );
  expect(first).toHaveLength(160);
  expect(new Set(first.flatMap(({ src, dst }) => [src, dst])).size).toBe(16);
  expect(first.map(pairOf)).not.toEqual(second.map(pairOf));
});

test('all policies meet the same flows and the same failures', () => {
  const seen = POLICIES.map((policy) => {
    const trace = recorder();
    const { deliveredMb } = run({ policy, jobs: 300, circuitMtbfSec: 2, circuitRepairSec: 1 }, { trace });
    return { deliveredMb, outages: trace.spans.filter(({ track, start }) => track === 'switch' && start < 12) };
  });
  expect(seen[0].outages.length).toBeGreaterThan(2);
  expect(seen).toEqual(POLICIES.map(() => seen[0]));
});

test('the switch fails once for each mean up time and mean repair time', () => {
  const { circuitFailures } = runFlows({ circuitMtbfSec: 3, circuitRepairSec: 1 }, [
    { arrivalSec: 40000, src: 0, dst: 1, mb: 1 },
  ]);
  // A renewal count has the variance t × σ² / μ³.
  expect(Math.abs(circuitFailures - 10000)).toBeLessThan(5 * Math.sqrt((40000 * 10) / 64));
});

test('a trace changes no result, and the spans of a track never overlap', () => {
  const [given, trace] = [{ jobs: 200, circuitMtbfSec: 3, circuitRepairSec: 1 }, recorder()];
  expect(run(given, { trace })).toEqual(run(given));
  expect(trace.spans.filter(({ name }) => name.startsWith('job'))).toHaveLength(200);
  const ends = new Map();
  for (const { track, start, end } of trace.spans) {
    expect(start).toBeGreaterThanOrEqual(ends.get(track) ?? 0);
    ends.set(track, end);
  }
});

test('a replication stops at once if it has too many kinds of flow to finish', () => {
  const flood = { racks: 2000, hotFraction: 0, load: 1e9, jobs: 300_000, sizeCv: 0, policy: 'packet-only' };
  const { params } = setUp(scenario, flood);
  const traffic = workloads['hot-pairs'].traffic(params, seededStreams(1)(0));
  traffic.arrivalSec.fill(0);
  expect(() => new Engine(params, traffic, seededStreams(1)(0)).run()).toThrow('more than 250000 combinations');
});

describe('stability', () => {
  test.each([
    [{ policy: 'packet-only' }, 1],
    [{ policy: 'full-bisection' }, 10],
    [{ policy: 'c-through' }, 10],
    [{ policy: 'helios', circuitGbps: 4 }, 3],
    [{ policy: 'rotor', circuitGbps: 4, circuitMtbfSec: 10 }, 2],
    [{ policy: 'c-through', circuitFailAtSec: 1 }, 1],
  ])('%j is overloaded from a load of %f', (given, load) => {
    const isUnstable = (more) => scenario.instability.when(setUp(scenario, { ...given, ...more }).params);
    expect([{ load: 0.99 * load }, { load }, { load, workload: 'shuffle' }].map(isUnstable)).toEqual([
      false,
      true,
      false,
    ]);
  });

  test('the drift is near 0 in a steady state, and near a half where a link stays overloaded', () => {
    const drift = (given) =>
      mean(simulate(scenario, { jobs: 6000, ...given }, { replications: 4 }).map((row) => row.backlogDrift));
    expect(drift({})).toBeCloseTo(0, 1);
    expect(drift({ policy: 'packet-only', hotShiftSec: 1e6 })).toBeCloseTo(0.5, 1);
  });

  test('the loss of a switch that the policy does not use hides no drift', () => {
    const drift = (given) => run({ policy: 'packet-only', jobs: 600, ...given }).backlogDrift;
    expect(drift({ circuitFailAtSec: 5 })).toBeCloseTo(drift({}), 9);
  });

  test('the command withholds the job times of an overloaded point, and of no other', async () => {
    const box = sandbox({
      's.yaml': `scenario: hybrid-network
params: { jobs: 900, hotShiftSec: 1000 }
points:
  - { policy: c-through, load: 0.5, workload: hot-pairs, circuitFailAtSec: null }
  - { policy: rotor, load: 1.5, workload: hot-pairs, circuitFailAtSec: null }
  - { policy: packet-only, load: 1.5, workload: hot-pairs, circuitFailAtSec: null }
  - { policy: c-through, load: 0.5, workload: hot-pairs, circuitFailAtSec: 25 }
  - { policy: packet-only, load: 1.5, workload: vm-migration, circuitFailAtSec: null }`,
    });
    await box.ok('run s.yaml --out run --threads 1 --no-report');
    const rows = (await box.table('run', 'summary')).filter(({ metric }) => metric === 'meanJobSec');
    expect(rows.map(({ status }) => status)).toEqual(['ok', 'unstable', 'unstable', 'ok', 'ok']);
  });
});

describe('a point is refused', () => {
  test.each([
    [{ reconfigMs: 1000 }, 'reconfigMs 1000 is not shorter than intervalSec 1'],
    [{ racks: 3 }, 'set hotPairs to 1 or less'],
    [{ racks: 6, workload: 'vm-migration' }, 'set migrations to 3 or less'],
    [{ racks: 501, workload: 'shuffle' }, 'set racks to 500 or less'],
    [{ racks: 2000, migrations: 1000, hostsPerRack: 10000, workload: 'vm-migration' }, 'more than 5000000 flows'],
    [{ jobs: 4e6, warmupJobs: 1e6 }, 'come to 6000000 flows'],
    [{ workload: 'flow-list' }, 'needs a file; set traceFile'],
    [{ workload: 'coflow-trace' }, 'needs a file; set traceFile'],
    [{ intervalSec: 1e-9, reconfigMs: 0 }, 'too many ticks of 1e-9 s; raise intervalSec to 0.0000106'],
    [{ workload: 'shuffle', shuffleMb: 1e9 }, 'too many ticks'],
    [{ circuitMtbfSec: 1e-9, circuitRepairSec: 0 }, 'raise circuitMtbfSec'],
  ])('for %j', (given, message) => expect(() => setUp(scenario, given)).toThrow(message));

  test('for a rack that the network lacks', () => {
    const traceFile = listOf([{ src: 0, dst: 16, mb: 1 }]);
    expect(() => setUp(scenario, { workload: 'flow-list' }, { traceFile })).toThrow('set racks to 17 or more');
  });

  test('only for what its own workload and policy use', () => {
    expect(run({ racks: 2, workload: 'shuffle', policy: 'packet-only', intervalSec: 1e-9, sizeCv: 0 }).meanJobSec).toBe(
      4,
    );
  });
});
