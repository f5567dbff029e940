import { Engine } from '../../../scenarios/locality/engine.ts';
import locality from '../../../scenarios/locality/index.ts';
import { POLICIES } from '../../../scenarios/locality/policies/index.ts';
import { setUp, simulate } from '../../support/simulate.ts';

export const policyNames = Object.keys(POLICIES);

/** One replication under a policy of the test's own. */
export function runWith(create, given, seed = 1) {
  const { params, prepared } = setUp(locality, given);
  return new Engine(params, prepared, { name: 'custom', create }, locality.seededStreams(seed)(0)).run();
}

/** Gives the values of a metric over the replications of one point. */
export function sample(given, replications = 20) {
  const rows = simulate(locality, given, { replications });
  return (metric) => rows.map((row) => row[metric]);
}

export const range = (length) => Array.from({ length }, (_, at) => at);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const replicasOf = (cluster, task) => range(cluster.replicas).map((index) => cluster.replica(task, index));
