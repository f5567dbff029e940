/** Stored runs, as `compare` and `history` see them. */
import type { ComparedRun } from '../../analysis/gate/compared-run.ts';
import { evidenceOf } from '../planners/choose.ts';
import { readPoint } from '../store/read-sample.ts';
import { withColumns } from '../store/scratch.ts';
import type { StoredSlice } from '../store/slice-table.ts';
import { givenAt } from '../study/grid.ts';
import { cellOf } from './describe-study.ts';
import type { Run } from './run.ts';

export function comparedRunOf({ directory, manifest, index, study: description, demands }: Run): ComparedRun {
  const { study, scenario } = manifest;
  const evidence = evidenceOf(manifest, index);
  // A file parameter is in the study alone, by its label.
  const values = { ...givenAt(study, 0), ...readPoint(index, demands[0].point).params };
  const fixed = scenario.parameters.filter(({ name }) => !description.axes.some((axis) => axis.name === name));
  const files = Object.values(study.files).flatMap((hashes) =>
    Object.entries(hashes).map(([label, hash]) => [`the contents of ${label}`, hash.slice(0, 8)]),
  );
  const slicesOf = (point: number): readonly StoredSlice[] => index.slicesOf(demands[point].point.key, demands[point]);
  return {
    directory,
    study: description,
    origin: manifest.origin ?? { at: index.starts.at(-1)?.at ?? new Date(0).toISOString() },
    streams: `${study.seed} ${demands[0].from}`,
    deterministic: scenario.deterministic !== false,
    fixed: Object.fromEntries(fixed.map(({ name }) => [name, cellOf(values[name])])),
    circumstances: {
      'the scenario': scenario.name,
      "the scenario's code": scenario.code.slice(0, 8),
      'the seed': String(study.seed),
      // Only the replications that both runs have are paired, so fewer of them can hide a rare event.
      ...(typeof study.replications === 'number' &&
        !study.optimize && { 'the replications': String(study.replications) }),
      ...Object.fromEntries(files),
    },
    withColumns(point, use) {
      const demand = demands[point];
      return withColumns(evidence.sample(demand.point.key, demand), demand.count, description.metrics.length, use);
    },
    timings: slicesOf,
    hardware() {
      const ids = new Set(demands.flatMap((_, point) => [...new Set(slicesOf(point).map(({ machine }) => machine))]));
      const machines = [...ids].flatMap((id) => index.machines.get(id) ?? []);
      return [
        ...new Set(machines.map(({ cpu, platform, node }) => `${cpu} (${platform}, Node ${node.split('.')[0]})`)),
      ];
    },
  };
}
