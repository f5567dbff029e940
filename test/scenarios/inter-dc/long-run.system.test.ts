// The measured days are those of a network that has long been running, and the declared failures are the real ones.
import { sum } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { Failures } from '../../../scenarios/inter-dc/failures.ts';
import scenario from '../../../scenarios/inter-dc/index.ts';
import { modelWith } from '../../../scenarios/inter-dc/model.ts';
import { expectMean, setUp, simulate } from '../../support/simulate.ts';
import { FLAT, once, QUIET } from './support.ts';

const hoursOf = (given, options) => simulate(scenario, given, options).map((row) => row.meanTransferHours);

test.each([{}, { warmupDays: 1 }, { transferPolicy: 'store-forward', linkMtbfHours: 200, linkGbps: 20 }])(
  'with %j the transfer time is that after 40 days of warm-up',
  (more) => {
    const given = { transferPolicy: 'valley-fill', ...more };
    // The measured days have the same draws, so the difference is all the warm-up's. Two days leave 1%.
    const [usual, long] = [given, { ...given, warmupDays: 40 }].map((each) => sum(hoursOf(each, { replications: 3 })));
    expect(usual / long).toBeCloseTo(1, 2.7);
  },
);

test('the second start shows a backlog that has not settled, and no other', () => {
  const ratio = (more) => {
    const given = { ...QUIET, transferPolicy: 'valley-fill', ...more };
    return hoursOf(given, { secondStart: true })[0] / hoursOf(given)[0];
  };
  expect(ratio({})).toBeCloseTo(1, 9);
  expect(ratio({ warmupDays: 0 })).toBeGreaterThan(1.2);
  // The backlog grows by 1% of the data, which is below the threshold of backlogGrowth.
  expect(ratio({ fillHeadroom: 0.99, deadlineHours: 8000 })).toBeGreaterThan(1.2);
});

test('settling days leave a profile where warmupDays puts it', () => {
  const shape = [0.5, 1, 1.5, 1, 1].flatMap((value) => new Array(288).fill(value));
  const model = modelWith({ sites: [{ name: 'A', core: true, weight: 1, utcOffset: 0 }], links: [] });
  const { prepared } = setUp(
    scenario,
    { observeSite: 'A', peakHour: 0 },
    { modelFile: model, profileFile: { shape, peakHour: 0 } },
  );
  const [{ values, lead }] = prepared.shapes;
  expect(prepared.firstMeasuredSlot).toBe(6 * 288);
  expect(values[(prepared.firstMeasuredSlot + lead) % values.length]).toBe(1.5);
});

test('links that take years to mend are down for their long-run share of the measured day', () => {
  const sites = ['A', 'B'].map((name, at) => ({ name, core: at === 0, weight: 0.5, utcOffset: 0 }));
  const modelFile = modelWith({ sites, links: [{ a: 'A', b: 'B' }] });
  const given = { observeSite: 'A', linkMtbfHours: 3e5, linkRepairHours: 1e5 };
  const isDownAtFirst = (more) => {
    const { prepared } = setUp(scenario, { ...given, ...more }, { modelFile });
    return Array.from({ length: 2000 }, (_, replication) => {
      const failures = new Failures(prepared, scenario.seededStreams(1)(replication));
      failures.enter(0);
      return Number(failures.down[0]);
    });
  };
  expectMean(isDownAtFirst({}), 0.25);
  expect(sum(isDownAtFirst({ warmupDays: 0 }))).toBe(0);
});

describe('the declared failures', () => {
  const declared = (given, model) =>
    Object.fromEntries(
      setUp(scenario, given, { modelFile: model && modelWith(model) }).disturbances.map(
        ({ metrics, perReplication }) => [metrics, perReplication],
      ),
    );

  test('are none without random failures', () => expect(declared({})).toEqual({}));

  test('are those that real replications meet on the links that matter', () => {
    const given = { linkMtbfHours: 60, days: 2, deadlineHours: 1, linkRepairHours: 2 };
    const { prepared } = setUp(scenario, given);
    const counts = Array.from({ length: 400 }, (_, replication) => {
      const failures = new Failures(prepared, scenario.seededStreams(1)(replication));
      const met = failures.down.map(() => 0);
      for (let slot = 0; slot < prepared.slots; slot++) {
        const before = slot > prepared.firstMeasuredSlot ? [...failures.down] : [];
        failures.enter(slot);
        if (slot < prepared.firstMeasuredSlot) continue;
        for (const [link, down] of failures.down.entries()) if (down && !before[link]) met[link]++;
      }
      return met;
    });
    const on = (...links) => counts.map((met) => sum(links.map((link) => met[link])));
    const { lostGb, meanTransferHours, transitD2dShare } = declared(given);
    // Only the satellites' links have no detour, and only the loss of DCP–PAO sends D2D through DAX.
    expectMean(on(3, 4), lostGb);
    expectMean(on(3, 4), meanTransferHours);
    expectMean(on(2), transitD2dShare);
  });

  test('leave out a link that carries nothing', () => {
    const sites = ['A', 'B', 'C'].map((name, at) => ({ name, core: at < 2, weight: [0.5, 0.5, 0][at], utcOffset: 0 }));
    const links = [
      { a: 'A', b: 'B' },
      { a: 'B', b: 'C' },
    ];
    const model = { sites, links, backgroundPairs: [{ from: 'A', to: 'B', weight: 1 }] };
    const given = { ...FLAT, observeSite: 'A', days: 1 };
    expect(once(given, { ...model, outages: [{ ...links[1], fromSlot: 600, toSlot: 700 }] })).toEqual(
      once(given, model),
    );
    const rare = { ...given, linkMtbfHours: 1e4 };
    expect(declared(rare, model)).toEqual(declared(rare, { ...model, sites: sites.slice(0, 2), links: [links[0]] }));
    for (const name of ['lostGb', 'billedGbps']) expect(declared(rare, model)[name]).toBeCloseTo((24 + 4) / 1e4, 4);
  });
});
