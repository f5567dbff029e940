import type { Job, Simulation, TaskSpec } from '../../engines/cluster/index.ts';
import { firstPass, nextPass, type Pass, type PastPass } from '../apriori/passes.ts';
import { type AprioriProfile, latticeOf } from '../apriori/profile.ts';
import { strategies } from '../apriori/strategies/index.ts';
import type { MapReduceParameters } from '../parameters.ts';
import { reducerOf } from './job-shape.ts';

const MB_PER_CANDIDATE = 32e-6;

export function mapsOfPass(
  { splits }: AprioriProfile,
  { candidates, ops }: Pass,
  params: MapReduceParameters,
): TaskSpec[] {
  const outputMb = MB_PER_CANDIDATE * candidates;
  return splits.map(({ transactions, bytes }) => {
    const generations = params.genScope === 'record' ? transactions : 1;
    const cycles = transactions * params.countCycles * candidates + generations * params.genCycles * ops;
    return { cpu: cycles / 1e9, diskMb: bytes / 1e6 + outputMb, netMb: 0, outputMb, blockMb: bytes / 1e6 };
  });
}

/** Submits the first job, and each of the others when the one before ends. The list fills as they do. */
export function submitApriori(
  simulation: Simulation,
  profile: AprioriProfile,
  params: MapReduceParameters,
): readonly PastPass[] {
  const lattice = latticeOf(profile);
  const inputMb = profile.splits.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6;
  const past: PastPass[] = [];

  function build(job: Job, pass: Pass): void {
    const maps = job.addStage({ kind: 'map', tasks: mapsOfPass(profile, pass, params) });
    job.addStage({ kind: 'reduce', parents: [maps], tasks: [reducerOf(maps, maps.outputMb, 0, params.reduceCpu, 1)] });
  }

  function submit(pass: Pass): void {
    simulation.submit({
      name: pass.first === pass.last ? `level ${pass.first}` : `levels ${pass.first}-${pass.last}`,
      arrival: simulation.now,
      inputMb,
      reducers: 1,
      build: (job) => build(job, pass),
      onEnd({ arrival, endedAt }) {
        past.push({ ...pass, seconds: endedAt - arrival });
        const next = nextPass(lattice, strategies[params.passStrategy], past, params);
        if (next !== undefined) submit(next);
      },
    });
  }

  submit(firstPass(lattice));
  return past;
}
