import fc from 'fast-check';
import { sampleCorrelation, sampleStandardDeviation } from 'simple-statistics';
import { expect, test } from 'vitest';
import { ClientDemand } from '../../../scenarios/inter-dc/demand.ts';
import { Failures } from '../../../scenarios/inter-dc/failures.ts';
import scenario from '../../../scenarios/inter-dc/index.ts';
import { DEFAULT_MODEL, modelWith } from '../../../scenarios/inter-dc/model.ts';
import { Simulation } from '../../../scenarios/inter-dc/simulation.ts';
import { defineTransferPolicy } from '../../../scenarios/inter-dc/toolkit.ts';
import { expectMean, setUp } from '../../support/simulate.ts';
import { once, TRANSFER_POLICIES } from './support.ts';

function start(given, model = {}, seed = 1) {
  const { params, prepared } = setUp(scenario, given, { modelFile: modelWith(model) });
  return {
    plan: prepared,
    simulation: new Simulation(prepared, params.transferPolicy, scenario.seededStreams(seed)(0)),
  };
}

/** A tree with some more links, often congested and often cut. */
const networks = fc
  .array(
    fc.record({
      core: fc.boolean(),
      utcOffset: fc.integer({ min: -12, max: 12 }),
      parent: fc.nat(9),
      chord: fc.nat(9),
      gbps: fc.integer({ min: 2, max: 40 }),
    }),
    { minLength: 2, maxLength: 5 },
  )
  .map((nodes) => ({
    sites: nodes.map(({ core, utcOffset }, at) => ({
      name: `s${at}`,
      core: core || at === 0,
      weight: 1 / nodes.length,
      utcOffset,
    })),
    links: nodes.flatMap(({ parent, chord, gbps }, at) =>
      at === 0 ? [] : [...new Set([parent % at, chord % at])].map((other) => ({ a: `s${other}`, b: `s${at}`, gbps })),
    ),
  }));
const settings = fc.record({
  observeSite: fc.constant('s1'),
  days: fc.constant(2),
  warmupDays: fc.constant(0),
  clientGbps: fc.constantFrom(10, 100),
  backgroundGbps: fc.constantFrom(0.5, 3),
  backgroundCv: fc.constantFrom(0, 1),
  deadlineHours: fc.integer({ min: 1, max: 8 }),
  urgentHours: fc.integer({ min: 0, max: 2 }),
  linkMtbfHours: fc.constantFrom(0, 3, 20),
  linkRepairHours: fc.constantFrom(0.5, 4),
});

const greedy = defineTransferPolicy({
  name: 'greedy',
  create: ({ random }) => ({ storesOnTheWay: true, room: () => [Infinity, -1, 1][random.integer(3)] }),
});

test('every byte is accounted for, no link exceeds its capacity, and no policy moves the foreground', () => {
  fc.assert(
    fc.property(networks, settings, fc.nat(), (model, given, seed) => {
      const foregrounds = [...TRANSFER_POLICIES, greedy].map((transferPolicy) => {
        const { plan, simulation } = start({ ...given, transferPolicy }, model, seed);
        let [excess, digest] = [0, 0];
        for (let slot = 0; slot < plan.slots; slot++) {
          simulation.step(slot);
          for (const { index, load, foreground, capacity } of simulation.links) {
            excess = Math.max(excess, load - (simulation.failures.down[index >> 1] ? 0 : capacity), foreground - load);
            digest = 0.999 * digest + foreground;
          }
        }
        const { released, delivered, offered, carried, lost } = simulation.totals;
        expect(excess).toBeLessThan(1e-9);
        expect(delivered + simulation.background.backlog).toBeCloseTo(released, 6);
        expect(carried + lost).toBeCloseTo(offered, 6);
        return `${digest} ${released}`;
      });
      expect(new Set(foregrounds).size).toBe(1);
    }),
    { seed: 1, numRuns: 30 },
  );
});

/** The transfer rules with no shortcut: every slot visits every part of every batch. It borrows only the foreground. */
function naiveSlot(batches, slot, { links, failures }, policy, urgentHours) {
  const loads = links.map(({ foreground }) => foreground);
  let delivered = 0;
  for (const batch of batches) {
    const urgent = policy === 'immediate' || slot > batch.due - 12 * urgentHours;
    const routeFrom = (site) => failures.routes.between(site, batch.to);
    for (let distance = batch.held.length; distance > 0; distance--) {
      for (const [site, held] of batch.held.entries()) {
        if (held === 0 || routeFrom(site)?.length !== distance) continue;
        const hops = routeFrom(site).slice(0, policy === 'store-forward' ? 1 : distance);
        const rooms = hops.map(({ index }) => Math.max(0, links[index][urgent ? 'capacity' : 'level'] - loads[index]));
        const sent = Math.min(held, ...rooms);
        for (const { index } of hops) loads[index] += sent;
        batch.held[site] -= sent;
        if (hops.at(-1).to === batch.to) delivered += sent;
        else batch.held[hops.at(-1).to] += sent;
      }
    }
  }
  return { loads, delivered };
}

test('loads, deliveries and missed deadlines are those of a naive implementation', () => {
  fc.assert(
    fc.property(networks, settings, fc.constantFrom(...TRANSFER_POLICIES), (model, given, transferPolicy) => {
      const last = model.sites.at(-1).name;
      const backgroundPairs = [
        { from: last, to: 's0', weight: 1 },
        { from: 's0', to: last, weight: 0.7 },
        { from: 's1', to: 's0', weight: 0.9 },
      ];
      const { plan, simulation } = start({ ...given, backgroundCv: 0, transferPolicy }, { ...model, backgroundPairs });
      let [batches, delivered, missed, gap] = [[], 0, 0, 0];
      for (let slot = 0; slot < plan.slots; slot++) {
        simulation.step(slot);
        for (const { from, to, meanGbps } of plan.pairs)
          batches.push({
            to,
            due: slot + 12 * given.deadlineHours - 1,
            held: model.sites.map((_, site) => (site === from ? meanGbps : 0)),
          });
        const naive = naiveSlot(batches, slot, simulation, transferPolicy, given.urgentHours);
        delivered += naive.delivered;
        batches = batches.filter(({ held }) => held.some((volume) => volume > 1e-10));
        missed += batches.filter(({ due }) => due === slot).length;
        for (const { index, load } of simulation.links) gap = Math.max(gap, Math.abs(load - naive.loads[index]));
      }
      expect(gap).toBeLessThan(1e-7);
      expect(simulation.totals.delivered).toBeCloseTo(delivered, 6);
      expect(simulation.background.due - simulation.background.onTime).toBe(missed);
    }),
    { seed: 2, numRuns: 25 },
  );
});

test('the work of a slot does not grow with the backlog', () => {
  let calls = 0;
  const stuck = defineTransferPolicy({ name: 'stuck', create: () => ({ room: () => 0 * calls++ }) });
  expect(once({ transferPolicy: stuck }).backlogGrowth).toBe(1);
  // Six pairs of one hop and two of two, for six days of warm-up and seven more.
  expect(calls).toBe(10 * 13 * 288);
});

test("the noise has the model's correlation and persistence, and leaves the mean alone", () => {
  const { plan } = start({ noisePersistence: 0.5, noiseSigma: 0.6, diurnalAmplitude: 0 });
  const demand = new ClientDemand(plan, scenario.seededStreams(1)(0));
  const slots = Array.from({ length: 20_000 }, (_, slot) => [
    demand.at(slot)[0][0],
    ...demand.noise[0],
    demand.noise[1][0],
  ]);
  const [web, ...noise] = slots[0].map((_, column) => slots.map((row) => row[column]));
  // Bartlett's formula for the standard error of a correlation between two AR(1) series.
  const tolerance = 5 * Math.sqrt(1.25 / 0.75 / slots.length);
  for (const [i, row] of DEFAULT_MODEL.correlation.entries()) {
    for (const [j, entry] of row.entries())
      expect(Math.abs(sampleCorrelation(noise[i], noise[j]) - entry)).toBeLessThan(tolerance);
    expect(Math.abs(sampleStandardDeviation(noise[i]) - 1)).toBeLessThan(tolerance);
    expect(Math.abs(sampleCorrelation(noise[i].slice(1), noise[i].slice(0, -1)) - 0.5)).toBeLessThan(tolerance);
  }
  expect(Math.abs(sampleCorrelation(noise[0], noise[6]))).toBeLessThan(tolerance);
  expectMean(
    web.filter((_, slot) => slot % 10 === 0),
    100 * 0.28 * 0.3,
  );
});

test('batches have their mean and variation', () => {
  const sizes = new Map();
  const room = (_, batch) => sizes.set(batch, batch.size).size;
  const transferPolicy = defineTransferPolicy({ name: 'recording', create: () => ({ room }) });
  once({ transferPolicy, backgroundCv: 0.5, days: 20 }, { backgroundPairs: [{ from: 'DAX', to: 'DCP', weight: 2 }] });
  expectMean([...sizes.values()], 3.4);
  expectMean(
    [...sizes.values()].map((size) => (size / 3.4 - 1) ** 2),
    0.25,
  );
});

test('a link is down p / (p + q) of the time', () => {
  const { plan } = start({ linkMtbfHours: 0.5, linkRepairHours: 0.1 });
  const [p, q] = [0.5, 0.1].map((hours) => 1 - Math.exp(-1 / 12 / hours));
  const failures = new Failures(plan, scenario.seededStreams(1)(0));
  const samples = [];
  for (let slot = 0; slot < 30_000; slot++) {
    failures.enter(slot);
    if (slot % 5 === 4) samples.push(...failures.down.map(Number));
  }
  expectMean(samples, p / (p + q));
});
