import fc from 'fast-check';
import { expect, test } from 'vitest';
import scenario from '../../../scenarios/inter-dc/index.ts';
import { DEFAULT_MODEL, modelWith } from '../../../scenarios/inter-dc/model.ts';
import { sandbox } from '../../support/croupier.ts';
import { setUp, simulate } from '../../support/simulate.ts';
import { QUIET, TRANSFER_POLICIES } from './support.ts';

const ALL = Object.keys(scenario.metrics);
const FOREGROUND = ['lostGb', 'triggeredD2dGbps', 'transitD2dShare'];
const OWN = { name: 'own', create: () => ({ room: () => 1 }) };

test.each([
  [{}, ['transitD2dShare']],
  [{ observeSite: 'PAO' }, []],
  [{ ...QUIET, linkMtbfHours: 1e9 }, []],
  [{ linkMtbfHours: 50, observeSite: 'HK' }, ['transitD2cShare', 'transitD2dShare']],
  [QUIET, ALL],
  [{ noiseSigma: 0 }, FOREGROUND],
  [{ ...QUIET, transferPolicy: OWN }, FOREGROUND],
])('case %# fixes what no chance can move', (given, names) => expect(setUp(scenario, given).fixed).toEqual(names));

test('a fixed metric is the same in every replication', () => {
  const points = fc.record({
    transferPolicy: fc.constantFrom(...TRANSFER_POLICIES),
    observeSite: fc.constantFrom('DAX', 'PAO', 'HK'),
    noiseSigma: fc.constantFrom(0, 0.3),
    backgroundCv: fc.constantFrom(0, 0.3),
    backgroundGbps: fc.constantFrom(0, 1.7),
    linkMtbfHours: fc.constantFrom(0, 0, 10),
    remoteFraction: fc.constantFrom(0, 0.5),
    fetchRatio: fc.constantFrom(0, 0.05),
    couplingRatio: fc.constantFrom(0, 0.1),
  });
  fc.assert(
    fc.property(points, (point) => {
      const given = { ...point, days: 2, warmupDays: 0, linkGbps: 10 };
      const [one, other] = simulate(scenario, given, { replications: 2 });
      for (const name of setUp(scenario, given).fixed) expect(one[name], name).toBe(other[name]);
    }),
    { seed: 1, numRuns: 80 },
  );
});

test('the command gives quiet points exactly, and doubts none', async () => {
  const study = { scenario: 'inter-dc', params: QUIET, sweep: { transferPolicy: TRANSFER_POLICIES }, replications: 2 };
  const box = sandbox({ 's.json': JSON.stringify(study) });
  await box.ok('run s.json --threads 1 --out run --no-report');
  const rows = await box.table('run', 'summary');
  expect(new Set(rows.map(({ method, status }) => `${method} ${status}`))).toEqual(new Set(['exact ok']));
});

test("a link too small for a satellite's 0.17 Gb/s is unstable, though the whole backlog hardly grows", () => {
  const withLinkOf = (gbps) => ({
    modelFile: modelWith({ links: DEFAULT_MODEL.links.map((link) => (link.b === 'HK' ? { ...link, gbps } : link)) }),
  });
  const isUnstable = (gbps) => scenario.instability.when(setUp(scenario, {}, withLinkOf(gbps)).params);
  expect([0.16, 0.17, 0.18].map(isUnstable)).toEqual([true, false, false]);
  const [{ backlogGrowth }] = simulate(scenario, QUIET, { files: withLinkOf(0.085) });
  expect(backlogGrowth).toBeCloseTo(0.05 / 6.2, 9);
});

test('a pair that is still cut off at the end is unstable, however small', () => {
  const isUnstable = ([a, b, toSlot]) =>
    scenario.instability.when(
      setUp(scenario, { days: 1 }, { modelFile: modelWith({ outages: [{ a, b, fromSlot: 700, toSlot }] }) }).params,
    );
  const outages = [
    ['PAO', 'HK', 864],
    ['PAO', 'HK', 863],
    ['PAO', 'DCP', 864],
  ];
  expect(outages.map(isUnstable)).toEqual([true, false, false]);
});

test('only a cold start draws a warning', () => {
  const warnings = (given) => setUp(scenario, { transferPolicy: 'valley-fill', ...given }).warnings;
  expect(warnings({ warmupDays: 0 })).toEqual([expect.stringContaining('with no warm-up')]);
  expect([{}, { warmupDays: 1 }, { linkMtbfHours: 100 }].flatMap(warnings)).toEqual([]);
});
