import { expect, test } from 'vitest';
import locality from '../../../scenarios/locality/index.ts';
import { setUp, simulate } from '../../support/simulate.ts';
import { policyNames } from './support.ts';

test.each([
  [{ servers: 101 }, /101 servers .* 10 equal racks.* such as 110/, 'servers'],
  [{ servers: 2, racks: 1 }, /3 replicas .* 2 servers/, 'replicas'],
  [{ rackRate: 1.1 }, /rackRate 1.1 is above localRate 1;/, 'rackRate'],
  [{ remoteRate: 0.95 }, /remoteRate 0.95 is above rackRate 0.9;/, 'remoteRate'],
  [{ rackDelay: 3 }, /remoteDelay 2 is below rackDelay 3/, 'rackDelay'],
  [{ hotFraction: 0.1, hotRacks: 11 }, /hotRacks is 11 but racks is 10/, 'hotRacks'],
  [{ hotFraction: 0.1, hotServers: 51 }, /hotServers is 51 but a rack has 50/, 'hotServers'],
  [{ hotFraction: 0.1, hotServers: 2 }, /1 × 2 servers cannot hold 3 replicas/, 'hotServers'],
  [{ servers: 1_000_000, load: 0.99 }, /warm-up .* is 6000000000 tasks/, 'servers'],
  [{ load: 1e-12 }, /too long for the clock/, 'load'],
  [{ load: 2, tasks: 100_000_000 }, /leave about 50050000 waiting/, 'tasks'],
])('%j is refused with its values, and the parameter is named', (given, message, parameter) => {
  expect(() => setUp(locality, given)).toThrow(
    expect.objectContaining({
      message: expect.stringMatching(message),
      parameters: expect.arrayContaining([parameter]),
    }),
  );
});

test.each([
  { policy: 'pandas' },
  { servers: 0 },
  { servers: 1e7 },
  { replicas: 2.5 },
  { remoteRate: 0 },
  { load: 0 },
  { load: Infinity },
  { hotFraction: 1.1 },
  { geometricP: 0 },
  { lognormalSigma: -1 },
  { paretoShape: 1 },
  { estimateError: -1 },
  { estimateError: 1 },
  { clusterProbes: 1e9 },
  { exploration: -1 },
  { warmup: -1 },
  { warmup: 'none' },
  { tasks: 0 },
  { tasks: 1e12 },
])('%o is out of range', (given) => {
  expect(locality.params.safeParse(given).error.issues[0].path).toEqual(Object.keys(given));
});

test.each([
  [{ serviceDistribution: 'pareto', paretoShape: 2 }, /infinite mean/],
  [{ warmup: 1000 }, /warmup 1000 is under half of the automatic 300000/],
  [{ errorMode: 'uniform', estimateError: 0.1 }, /changes no decision/],
])('%j draws a warning', (given, message) => {
  expect(setUp(locality, given).warnings).toEqual([expect.stringMatching(message)]);
});

test.each([
  {},
  { tasks: 1000 },
  { hotRacks: 99, hotServers: 99 },
  { serviceDistribution: 'pareto', paretoShape: 2.1 },
  { load: 1.5 },
])('%j is accepted in silence', (given) => {
  expect(setUp(locality, given).warnings).toEqual([]);
});

test.each([
  [0.5, 120],
  [0.9, 600],
  [0.999, 12_000],
  [1, 200],
])('the automatic warm-up at load %d is %d tasks per server', (load, perServer) => {
  expect(setUp(locality, { load }).prepared.warmup).toBe(500 * perServer);
});

test('a load of 1 or more is declared unstable', () => {
  expect([0.999, 1, 2].map((load) => locality.instability.when({ load }))).toEqual([false, true, true]);
});

test('the explanation gives the capacity, arrival rate and warm-up', () => {
  expect(locality.explain(setUp(locality, { hotFraction: 0.2 }))).toMatch(
    /capacity: 451.438439 .*\narrival rate: 406.294595 .*\nwarm-up: 300000 tasks \(auto\)/,
  );
});

test.each(policyNames.filter((policy) => policy !== 'blind-pandas'))(
  '%s gives the same times in any unit, up to the limits on rates',
  (policy) => {
    const meanTimeAt = (scale) => {
      const rates = { localRate: scale, rackRate: 0.75 * scale, remoteRate: 0.5 * scale };
      const given = {
        policy,
        ...rates,
        rackDelay: 1 / scale,
        remoteDelay: 2 / scale,
        servers: 20,
        racks: 4,
        tasks: 2000,
      };
      return simulate(locality, given)[0].meanCompletionTime * scale;
    };
    expect([2 ** -28, 2 ** 29].map(meanTimeAt)).toEqual([meanTimeAt(1), meanTimeAt(1)]);
  },
);
