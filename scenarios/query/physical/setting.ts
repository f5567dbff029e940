import type { Cluster } from '../../engines/cluster/index.ts';
import type { Sizes } from '../logical/sizes.ts';
import type { QueryParameters } from '../parameters.ts';
import type { Rule } from '../rules.ts';

export const PLAN_PARAMETERS = [
  'skewedGroupBy',
  'bytesPerReducerMb',
  'partitionMb',
  'broadcastMb',
  'scanCycles',
  'rowCycles',
  'sortCycles',
  'blockMb',
  'taskMemoryMb',
] as const;

/** All that a planner may go by. */
export interface Setting {
  readonly params: Pick<QueryParameters, (typeof PLAN_PARAMETERS)[number]>;
  /** Those of the planner that are switched on. */
  readonly rules: ReadonlySet<Rule>;
  readonly cluster: Cluster;
  readonly estimates: Sizes;
}
