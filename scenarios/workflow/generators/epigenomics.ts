import { seededStreams } from '../../kernel/index.ts';
import type { Workflow } from '../workflow.ts';

/**
 * The shape of the Pegasus Epigenomics workflow (Bharathi et al. 2008): a split, parallel lanes of three short tasks
 * and a long one, and a final chain of three. Its edges carry no data.
 */
export function epigenomics(tasks: number, graphSeed: number): Workflow {
  const ids: string[] = [];
  const runtimes: number[] = [];
  const from: number[] = [];
  const to: number[] = [];
  function add(id: string, runtime: number, parents: readonly number[]): number {
    for (const parent of parents) {
      from.push(parent);
      to.push(ids.length);
    }
    runtimes.push(runtime);
    return ids.push(id) - 1;
  }

  // The study's seed plays no part: the graph must be the same in every replication.
  const draws = seededStreams(graphSeed)(0)('lanes');
  const split = add('split', 35, []);
  const laneEnds = Array.from({ length: Math.floor(tasks / 4) - 1 }, (_, lane) => {
    const long = graphSeed === 0 ? 10000 + ((8087 * lane) % 13001) : draws.uniform(10000, 23000);
    const filter = add(`filter-${lane}`, 2, [split]);
    const convert = add(`convert-${lane}`, 1, [filter]);
    const pack = add(`pack-${lane}`, 1, [convert]);
    return add(`map-${lane}`, long, [pack]);
  });
  const merge = add('merge', 11, laneEnds);
  add('pileup', 6000, [add('index', 1, [merge])]);
  return { ids, runtimes, edges: { from, to, bytes: from.map(() => 0) } };
}
