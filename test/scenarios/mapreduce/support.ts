import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { Cluster, engineParameters, Simulation } from '../../../scenarios/engines/cluster/index.ts';
import { seededStreams, z } from '../../../scenarios/kernel/index.ts';

/** No noise and no start-up delays. */
export const QUIET = { taskCv: 0, jobStartup: 0, taskStartup: 0 };

export const nodeType = (given = {}) => ({
  name: 'plain',
  cores: 1,
  speed: 1,
  memoryMb: 1e6,
  diskRate: 100,
  netRate: 100,
  pricePerHour: 0,
  ...given,
});

const schema = z.object(engineParameters);

/** `types` has one entry for each node. */
export function simulationOf(types, given = {}, { replication = 0, ...options } = {}) {
  const settings = schema.parse({ ...QUIET, ...given });
  const cluster = new Cluster(
    types.map((type) => ({ type, count: 1 })),
    settings,
  );
  return new Simulation({ cluster, settings, stream: seededStreams(1)(replication), ...options });
}

/** Runs one job, which is a function that adds its stages, or its only stage. */
export function runJob(types, given, job, { deadline, ...options } = {}) {
  const simulation = simulationOf(types, given, options);
  simulation.submit({ arrival: 0, deadline, build: typeof job === 'function' ? job : (each) => each.addStage(job) });
  return simulation.run();
}

export function expectClose(value, exact) {
  expect(Math.abs(value - exact), `${value} against ${exact}`).toBeLessThanOrEqual(1e-9 * Math.abs(exact) + 1e-12);
}

/** A tracer that keeps the attempts and the times that nodes were down. */
export function recorder() {
  const attempts = [];
  const downs = [];
  const phases = [];
  return {
    attempts,
    downs,
    phases,
    span(track, name, start, end, details) {
      const [node, slot] = track.match(/\d+/g).map(Number);
      const list = name === 'down' ? downs : details ? attempts : phases;
      list.push({ node, slot, name, start, end, ...details });
    },
    instant() {},
    counter() {},
  };
}

/** Small mixed clusters under load, with failures and speculation among the choices. */
export const points = fc.record({
  cluster: fc.constantFrom(
    'hp-ml110-g4:1',
    'hp-ml110-g4:2,ibm-x3250-x3470:1',
    'hp-ml110-g5:3,ibm-x3550-x5670:1,hp-ml110-g4:3',
    'hp-ml110-g4:35,ibm-x3250-x3470:3',
  ),
  jobs: fc.integer({ min: 1, max: 10 }),
  meanInterarrival: fc.constantFrom(0, 7, 60),
  medianInputMb: fc.constantFrom(100, 700),
  shuffleRatio: fc.constantFrom(0, 0.5, 1),
  reduceSkew: fc.constantFrom(0, 1),
  replicas: fc.integer({ min: 1, max: 3 }),
  taskMemoryMb: fc.constantFrom(1000, 3000),
  taskStartup: fc.constantFrom(0, 1),
  stragglerProbability: fc.constantFrom(0, 0.15),
  slowNodeFraction: fc.constantFrom(0, 0.3),
  speculation: fc.constantFrom('none', 'hadoop', 'late'),
  speculationMinAge: fc.constantFrom(0, 30),
  nodeMtbf: fc.constantFrom(0, 900, 3000),
  repairTime: fc.constantFrom(0, 10, 300),
  detectDelay: fc.constantFrom(0, 30),
  localityWait: fc.constantFrom(0, 5, 40),
  idleFactor: fc.constantFrom(1, 0.25),
});

export const holds = (numRuns, ...rest) => fc.assert(fc.property(...rest), { seed: 1, numRuns });

export const mapreduceData = process.env.CROUPIER_TEST_DATA && join(process.env.CROUPIER_TEST_DATA, 'mapreduce');
