import locality from '../../../scenarios/locality/index.ts';
import { policies } from '../../../scenarios/locality/policies/index.ts';
import { simulate } from '../../support/simulate.ts';

export const POLICIES = Object.fromEntries(policies.map((policy) => [policy.name, policy]));
export const policyNames = Object.keys(POLICIES);

/** One replication under a policy of the test's own. */
export function runWith(create, given, seed = 1, secondStart = false) {
  return simulate(locality, { ...given, policy: { name: 'custom', create } }, { seed, secondStart })[0];
}

/** Gives the values of a metric over the replications of one point. */
export function sample(given, replications = 20) {
  const rows = simulate(locality, given, { replications });
  return (metric) => rows.map((row) => row[metric]);
}

export const range = (length) => Array.from({ length }, (_, at) => at);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const replicasOf = (cluster, task) => range(cluster.replicas).map((index) => cluster.replica(task, index));
