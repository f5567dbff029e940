// Runs a scenario in this thread, without the harness: for tests of the models themselves.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mean, sampleStandardDeviation } from 'simple-statistics';
import { expect } from 'vitest';

/** The folder of other people's workflow files, or undefined where tests on them are to be skipped. */
export const workflowData = process.env.CROUPIER_TEST_DATA && join(process.env.CROUPIER_TEST_DATA, 'workflows');

export async function readWith(read, path) {
  const warnings = [];
  const data = await read({
    size: statSync(path).size,
    stream: () => createReadStream(path),
    text: async () => new TextDecoder().decode(readFileSync(path)),
    warn: (message) => warnings.push(message),
    refuse(message, line) {
      throw Object.assign(new Error(message), { line });
    },
  });
  return { data: JSON.parse(JSON.stringify(data)), warnings };
}

/** Checks and prepares one point. `files` holds the data of its file parameters. */
export function setUp(scenario, given = {}, files = {}) {
  const params = { ...scenario.params.parse(given), ...files };
  const shared = (_name, by, build) => build(Object.fromEntries(by.map((name) => [name, params[name]])));
  const warnings = [];
  scenario.check?.({
    params,
    shared,
    warn: (message) => warnings.push(message),
    refuse(message, ...parameters) {
      throw Object.assign(new Error(message), { parameters });
    },
  });
  return { params, prepared: scenario.prepare?.({ params, shared }), warnings };
}

/** One object of metrics per replication. */
export function simulate(scenario, given, { replications = 1, seed = 1, files = {} } = {}) {
  const { params, prepared } = setUp(scenario, given, files);
  const streams = scenario.seededStreams(seed);
  return Array.from({ length: replications }, (_, replication) =>
    scenario.run({ params, prepared, replication, stream: streams(replication) }),
  );
}

export function estimate(values) {
  return { mean: mean(values), se: sampleStandardDeviation(values) / Math.sqrt(values.length) };
}

/** The sample's mean lies within five standard errors of the exact answer, which is given to six digits. */
export function expectMean(values, exact) {
  const { mean, se } = estimate(values);
  expect(Math.abs(mean - exact), `mean ${mean} (se ${se}) against ${exact}`).toBeLessThanOrEqual(
    5 * se + 5e-6 * Math.abs(exact),
  );
}
