import { file } from '../../kernel/index.ts';
import { type AprioriProfile, readApriori } from '../apriori/profile.ts';
import { readSwim, type SwimRows } from './swim.ts';
import { formatOf } from './trace-format.ts';

/** It has the member of its format, or neither if nothing tells which that is. */
export interface Trace {
  readonly swim?: SwimRows;
  readonly apriori?: AprioriProfile;
}

export const traceFile = file({
  by: ['workload', 'minSupport', 'aprioriSplit'],
  async read(input, { workload, minSupport, aprioriSplit }): Promise<Trace> {
    const { likely, proof } = await formatOf(input);
    // A study that leaves workload out comes here as synthetic, and is to run the file.
    const format = workload === 'synthetic' ? likely : workload;
    if (format === undefined) return {};
    if (format !== likely && proof !== undefined)
      input.refuse(
        `workload is ${format}, but the file holds ${proof}. Set workload to ${likely}, or name another file`,
      );
    input.supplyDefaults({ workload: format });
    if (format === 'swim') return { swim: await readSwim(input) };
    return { apriori: await readApriori(input, minSupport as number, aprioriSplit as number) };
  },
});

/** The part of `traceFile` that the workload runs. */
export const traceOf = (params: { readonly workload: string; readonly traceFile?: Trace }): Trace =>
  params.workload === 'synthetic' ? {} : (params.traceFile ?? {});
