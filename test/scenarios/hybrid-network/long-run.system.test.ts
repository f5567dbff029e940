// With a warm-up, hot-pairs gives long-run figures. The declared failures are the real ones.
import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import scenario from '../../../scenarios/hybrid-network/index.ts';
import { workloads } from '../../../scenarios/hybrid-network/workloads/index.ts';
import { estimate, expectMean, setUp, simulate } from '../../support/simulate.ts';
import { listOf, recorder, run } from './support.ts';

const column = (name, given, options) => simulate(scenario, given, options).map((row) => row[name]);
const ONE_LINK = { racks: 2, hostsPerRack: 1, oversubscription: 1, hotPairs: 1, hotFraction: 0 };

test('a few jobs between others have the mean time of processor sharing, 0.8 / (1 − load)', () => {
  const given = { ...ONE_LINK, policy: 'packet-only', load: 0.7, jobs: 20, sizeCv: 0.5 };
  expectMean(column('meanJobSec', { ...given, warmupJobs: 200 }, { replications: 1000 }), 0.8 / 0.3);
  const alone = estimate(column('meanJobSec', given, { replications: 1000 }));
  expect(alone.mean + 5 * alone.se).toBeLessThan(0.8 / 0.3);
});

test('a run far shorter than a repair meets the switch down for its long-run share', () => {
  const given = { ...ONE_LINK, jobs: 20, warmupJobs: 5, policy: 'rotor', circuitMtbfSec: 3e6, circuitRepairSec: 1e6 };
  const shares = column('circuitByteShare', given, { replications: 1000 });
  expectMean(
    shares.map((share) => Number(share === 0)),
    0.25,
  );
});

test('short runs with a warm-up agree with one long run, under failures and hot spells', () => {
  const given = {
    racks: 4,
    hotPairs: 1,
    hostsPerRack: 4,
    oversubscription: 4,
    circuitMtbfSec: 20,
    circuitRepairSec: 8,
  };
  const short = simulate(scenario, { ...given, jobs: 30, warmupJobs: 150 }, { replications: 600 });
  const long = simulate(scenario, { ...given, jobs: 10_000 }, { replications: 10, seed: 2 });
  const [one, other] = [short, long].map((rows) => estimate(rows.map((row) => row.meanJobSec)));
  expect(Math.abs(one.mean - other.mean)).toBeLessThan(4 * Math.hypot(one.se, other.se));
});

test('a warm-up is left out of the totals', () => {
  const given = { policy: 'rotor', jobs: 400, circuitMtbfSec: 1, circuitRepairSec: 0 };
  const rows = simulate(scenario, { ...given, warmupJobs: 800 }, { replications: 20 });
  expect(rows[0].deliveredMb).toBe(run(given).deliveredMb);
  expectMean(
    rows.map((row) => row.circuitFailures - row.makespanSec),
    -0.05,
  );
  for (const { circuitSetups, makespanSec } of rows) expect(circuitSetups).toBeLessThanOrEqual(8 * (makespanSec + 1));
});

describe('the second start', () => {
  test.each([0, 50])('leaves the measured jobs and their failures alone, with warmupJobs %i', (warmupJobs) => {
    const given = { jobs: 100, warmupJobs, hotShiftSec: 2, circuitMtbfSec: 1, circuitRepairSec: 0.5 };
    const { params } = setUp(scenario, given);
    const [first, second] = [false, true].map((secondStart) => {
      const { window, ...traffic } = workloads['hot-pairs'].traffic(params, scenario.seededStreams(1)(0), secondStart);
      const { firstJob = 0, originSec = 0 } = window ?? {};
      const measured = (values) => values.slice(firstJob, firstJob + 100);
      const trace = recorder();
      run(given, { secondStart, trace });
      const changes = trace.spans.filter(({ track }) => track === 'switch').map(({ start }) => start - originSec);
      const times = [
        ...measured(traffic.arrivalSec).map((time) => time - originSec),
        ...changes.filter((time) => time > 0 && time < 4),
      ];
      return [times.map((time) => time.toFixed(8)), ...[traffic.src, traffic.dst, traffic.mb].map(measured)];
    });
    expect(first[0].length).toBeGreaterThan(101);
    expect(second).toEqual(first);
  });

  test('moves the job times only where the ends of the run do', () => {
    const ratio = (given) =>
      mean(column('meanJobSec', given, { replications: 3, secondStart: true })) /
      mean(column('meanJobSec', given, { replications: 3 }));
    expect(ratio({ policy: 'packet-only' })).toBeGreaterThan(1.1);
    expect(ratio({ policy: 'c-through' })).toBeCloseTo(1, 2);
    expect(ratio({ policy: 'rotor', warmupJobs: 1000 })).toBeCloseTo(1, 2);
    expect([{ circuitFailAtSec: 25, jobs: 600 }, { workload: 'shuffle' }].map(ratio)).toEqual([1, 1]);
  });
});

test('a short run that starts with the switch up draws a warning', () => {
  const warnings = (given) => setUp(scenario, { circuitMtbfSec: 2000, ...given }).warnings;
  expect(warnings({})).toEqual([expect.stringContaining('Set warmupJobs')]);
  expect([{ warmupJobs: 500 }, { jobs: 20_000 }, { policy: 'packet-only' }].flatMap(warnings)).toEqual([]);
});

describe('the declared failures', () => {
  const FAILING = { circuitMtbfSec: 20, circuitRepairSec: 5, jobs: 200 };
  const declared = (given, files) => setUp(scenario, { ...FAILING, ...given }, files).disturbances;

  test.each([{ circuitMtbfSec: 0 }, { policy: 'packet-only' }, { policy: 'full-bisection' }, { circuitFailAtSec: 0 }])(
    'are none with %j',
    (given) => expect(declared(given)).toEqual([]),
  );

  test.each([
    {},
    { circuitRepairSec: 0 },
    { circuitRepairSec: 1e9 },
    { workload: 'shuffle', racks: 6 },
    { workload: 'vm-migration', sizeCv: 0, hostsPerRack: 4 },
  ])('with %j are at most those of real replications, and a third or more', (given) => {
    const [{ perReplication }] = declared(given);
    const { mean, se } = estimate(column('circuitFailures', { ...FAILING, ...given }, { replications: 300 }));
    expect(perReplication).toBeLessThan(mean + 3 * se);
    expect(perReplication).toBeGreaterThan(mean / 3);
  });

  test('leave out those that are mended while the network is idle', () => {
    const files = { traceFile: listOf([1000, 2000].map((arrivalSec) => ({ arrivalSec, src: 0, dst: 1, mb: 12_500 }))) };
    const given = { workload: 'flow-list', racks: 4, circuitMtbfSec: 200, circuitRepairSec: 5, reconfigMs: 0 };
    const slowed = column('meanJobSec', given, { replications: 2000, files }).map((time) => Number(time > 5.001));
    // Of ten failures in a run, a tenth of one meets a job.
    const { mean, se } = estimate(slowed);
    expect(Math.abs(declared(given, files)[0].perReplication - mean)).toBeLessThan(4 * se);
  });
});
