// Cases whose answers were worked out apart from this code.

import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Background } from '../../../scenarios/inter-dc/background.ts';
import { fitDailyCurve } from '../../../scenarios/inter-dc/daily-curve.ts';
import scenario from '../../../scenarios/inter-dc/index.ts';
import { Link, levelFor } from '../../../scenarios/inter-dc/link.ts';
import { DEFAULT_MODEL, modelWith } from '../../../scenarios/inter-dc/model.ts';
import { readProfile } from '../../../scenarios/inter-dc/profile-file.ts';
import { meanOf, percentile95 } from '../../../scenarios/inter-dc/series.ts';
import { coLocate, separationCost, spread } from '../../../scenarios/inter-dc/toolkit.ts';
import { Totals } from '../../../scenarios/inter-dc/totals.ts';
import { PolicyGuard } from '../../../scenarios/kernel/index.ts';
import { readContents, readWith, setUp, simulate } from '../../support/simulate.ts';
import { expectNear, FLAT, once, QUIET, TRANSFER_POLICIES } from './support.ts';

test('the 95th percentile is the ⌈0.95 n⌉-th smallest', () => {
  expect(percentile95(Array.from({ length: 100 }, (_, at) => 100 - at))).toBe(95);
  expect(percentile95(Array.from({ length: 288 }, (_, at) => at + 1))).toBe(274);
});

test('the level leaves room for the volume', () => {
  expect([9, 6, 1, 20, 0].map((volume) => levelFor([8, 2, 4, 6], volume))).toEqual([7, 6, 3, 10, 8]);
});

test('flat demand gives the classes and the bill that were worked by hand', () => {
  expectNear(once(FLAT), {
    d2cShare: 0.5287,
    d2dShare: 0.207,
    transitD2cShare: 0.2643,
    transitD2dShare: 0,
    backgroundShareOfD2d: 7.14 / (7.14 + 3.824),
    billedGbps: 30.522,
    peakLinkGbps: 10.06,
    triggeredD2dGbps: 6.56,
    backlogGb: 0,
    meanTransferHours: 0,
  });
});

describe('placement', () => {
  test('co-locate pairs the correlated services', () => {
    const [dealt, together] = ['spread', 'co-locate'].map((placement) => setUp(scenario, { placement }).prepared.homes);
    expect(together).toEqual([0, 1, 1, 2, 0, 2]);
    expect(separationCost(DEFAULT_MODEL, together)).toBeCloseTo(0.138, 9);
    expect(separationCost(DEFAULT_MODEL, dealt)).toBeCloseTo(0.296, 9);
    expectNear(once({ ...FLAT, placement: 'co-locate' }), { triggeredD2dGbps: 4.98, billedGbps: 29.76 });
  });

  test('spread deals the largest first, and equal ones in list order', () => {
    const services = [0.1, 0.4, 0.1, 0.4].map((share) => ({ share }));
    expect(spread.create({ services, coreSites: [1, 3, 4] }).homes).toEqual([4, 1, 1, 3]);
  });

  test('co-locate finds what a search of all assignments finds first', () => {
    const integers = (length, max) => fc.array(fc.integer({ min: 0, max }), { minLength: length, maxLength: length });
    const cases = fc.tuple(
      fc.integer({ min: 1, max: 6 }),
      fc.integer({ min: 1, max: 4 }),
      integers(6, 3),
      integers(36, 3),
    );
    fc.assert(
      fc.property(cases, ([size, cores, shares, entries]) => {
        const services = shares.slice(0, size).map((share) => ({ share }));
        const correlation = services.map((_, i) =>
          services.map((_, j) => entries[6 * Math.min(i, j) + Math.max(i, j)] - 1),
        );
        let best = { cost: Infinity, homes: [] };
        for (let code = 0; code < cores ** size; code++) {
          const homes = services.map((_, at) => Math.floor(code / cores ** (size - 1 - at)) % cores);
          if (homes.some((home) => homes.filter((other) => other === home).length > Math.ceil(size / cores))) continue;
          let cost = 0;
          for (let i = 0; i < size; i++)
            for (let j = 0; j < i; j++)
              if (homes[i] !== homes[j]) cost += Math.max(0, correlation[i][j]) * Math.min(shares[i], shares[j]);
          if (cost < best.cost) best = { cost, homes };
        }
        const coreSites = Array.from({ length: cores }, (_, site) => site);
        expect(coLocate.create({ services, correlation, coreSites }).homes).toEqual(best.homes);
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});

describe('a link that is down throughout', () => {
  const without = (a, b) => once({ ...FLAT, days: 1 }, { outages: [{ a, b, fromSlot: 0, toSlot: 864 }] });

  test('between core sites sends their traffic through the third', () => {
    const result = without('DCP', 'PAO');
    const gbps = (share) => (28 * share) / result.d2cShare;
    expectNear(result, { lostGb: 0, billedGbps: 40.486 });
    expect(gbps(result.transitD2cShare)).toBeCloseTo(28, 6);
    expect(gbps(result.transitD2dShare)).toBeCloseTo(5.904, 6);
  });

  test("to a satellite loses its fetches, and holds up the satellite's batches", () => {
    expectNear(without('PAO', 'HK'), {
      lostGb: 4320,
      missedDeadlines: 288,
      missedDeadlineRate: 1 / 8,
      backlogGb: 0.17 * 864 * 37.5,
      backlogGrowth: 0.1 / 6.2,
    });
  });
});

test('an outage of an hour delays the batches of that hour until it ends', () => {
  const model = {
    backgroundPairs: [{ from: 'HK', to: 'PAO', weight: 1 }],
    outages: [{ a: 'HK', b: 'PAO', fromSlot: 600, toSlot: 612 }],
  };
  // The twelve wait 12, 11, ..., 1 slots, and the first is due one slot before the link returns.
  const expected = {
    meanTransferHours: 78 / 288 / 12,
    missedDeadlines: 1,
    peakLinkGbps: 13 * 1.7,
    lostGb: 0.4 * 12 * 37.5,
  };
  expectNear(once({ ...FLAT, days: 1, deadlineHours: 1 }, model), expected, 1e-9);
});

test('foreground traffic is scaled by the fullest link of its route', () => {
  const sites = ['A', 'B', 'C'].map((name, at) => ({ name, core: at === 0, weight: [0, 0.5, 0.5][at], utcOffset: 0 }));
  const links = [
    { a: 'A', b: 'B', gbps: 8 },
    { a: 'B', b: 'C', gbps: 2 },
  ];
  // A offers 5 to each. A–B carries 0.8 of its offer and B–C 0.4, so B gets 4 and C gets 2.
  const result = once({ ...FLAT, days: 1, fetchRatio: 0.1, backgroundGbps: 0, observeSite: 'B' }, { sites, links });
  expectNear(result, { triggeredD2dGbps: 6, lostGb: 4 * 288 * 37.5, billedGbps: 8, transitD2dShare: 2 / 56 }, 1e-6);
});

describe('valleys', () => {
  test('filling them takes the background of three core links off the bill', () => {
    expectNear(once(QUIET), { billedGbps: 42.464, peakLinkGbps: 13.98 });
    for (const transferPolicy of ['valley-fill', 'store-forward'])
      expectNear(once({ ...QUIET, transferPolicy }), { billedGbps: 37.364, peakLinkGbps: 12.28, missedDeadlines: 0 });
  });

  test('no policy waits for one if every batch is urgent', () => {
    const [first, ...others] = TRANSFER_POLICIES.map((transferPolicy) =>
      once({ transferPolicy, deadlineHours: 2, urgentHours: 2 }),
    );
    expect(others).toEqual([first, first]);
  });

  test.each([
    ['valley-fill', 0],
    ['store-forward', 3],
  ])('that do not overlap let %s deliver %i', (transferPolicy, delivered) => {
    const modelFile = modelWith({
      sites: ['A', 'B', 'C'].map((name) => ({ name, core: true, weight: 1 / 3, utcOffset: 0 })),
      links: [
        { a: 'A', b: 'B' },
        { a: 'B', b: 'C' },
      ],
      backgroundPairs: [{ from: 'A', to: 'C', weight: 1 }],
    });
    const { params, prepared } = setUp(scenario, { transferPolicy, observeSite: 'B' }, { modelFile });
    const links = prepared.hops.map((hop) => new Link(hop));
    const background = new Background(
      prepared,
      links,
      params.transferPolicy.create({ params }),
      new PolicyGuard('transferPolicy', transferPolicy),
    );
    const totals = new Totals();
    background.release(0, 3, 0, totals);
    for (const [slot, [first, second]] of [
      [3, 0],
      [0, 3],
    ].entries()) {
      Object.assign(links[0], { level: 5, load: 5 - first });
      Object.assign(links[2], { level: 5, load: 5 - second });
      background.send(slot, prepared.routes, totals);
    }
    expect([totals.delivered, totals.transitD2d, background.backlog]).toEqual([delivered, delivered, 3 - delivered]);
  });
});

describe('a profile', () => {
  const cosine = (peak) =>
    Array.from({ length: 288 }, (_, slot) => 7 + 3.5 * Math.cos((2 * Math.PI * ((slot + 0.5) / 12 - peak)) / 24));

  test.each([0.01, 3, 6, 11.9, 12, 18, 23.7])('has its peak found at hour %f', (peakHour) => {
    expectNear(fitDailyCurve(cosine(peakHour)), { amplitude: 0.5, peakHour }, 1e-10);
  });

  test('that is a cosine gives the results of the cosine, wherever its peak lies', async () => {
    const { data } = await readContents(readProfile, `load\n${cosine(4).join('\n')}`, { profileColumn: 'load' });
    const [result] = simulate(scenario, { days: 1 }, { files: { profileFile: data } });
    expectNear(result, once({ days: 1 }), 1e-9);
  });

  test.skipIf(!process.env.CROUPIER_TEST_DATA)('of Abilene has its known moments', async () => {
    const path = join(process.env.CROUPIER_TEST_DATA, 'network/abilene-week.csv');
    const { data } = await readWith(readProfile, path, { profileColumn: 'total' });
    expect(data.shape).toHaveLength(2016);
    expect(meanOf(data.shape)).toBeCloseTo(1, 12);
    expect(percentile95(data.shape)).toBeCloseTo(4046.498 / (6026655.499 / 2016), 8);
    expect(Math.max(...data.shape)).toBeCloseTo(6246.538 / (6026655.499 / 2016), 8);
    expect(fitDailyCurve(data.shape).amplitude).toBeCloseTo(0.152348, 6);
    expect(data.peakHour).toBeCloseTo(21.9829, 4);
  });
});
