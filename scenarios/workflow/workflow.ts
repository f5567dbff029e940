/** A workflow as a file or a generator gives it: plain data, acyclic, with tasks indexed from 0. */
export interface Workflow {
  readonly ids: readonly string[];
  /** In seconds, each 0.001 or more. */
  readonly runtimes: readonly number[];
  /** Edge e carries `bytes[e]` from task `from[e]` to task `to[e]`. No edge occurs twice. */
  readonly edges: {
    readonly from: readonly number[];
    readonly to: readonly number[];
    readonly bytes: readonly number[];
  };
}
