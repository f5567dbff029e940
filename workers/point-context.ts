import type { PrepareContext } from '../scenarios/kernel/index.ts';
import { deepFreeze } from './content.ts';
import { Recent } from './recent.ts';
import type { PointInputs } from './shard.ts';

type Params = Record<string, unknown>;

const INPUTS_KEPT = 16;
const SHARED_RESULTS_KEPT = 128;

/** Builds what one scenario's `check` and `prepare` are given, and keeps the work that points share. */
export class PointContexts {
  private readonly inputs = new Recent<unknown>(INPUTS_KEPT);
  private readonly sharedResults = new Recent<unknown>(SHARED_RESULTS_KEPT);

  of(point: PointInputs, textOf: (hash: string) => string): PrepareContext<Params> {
    const params: Params = { ...deepFreeze(point.params) };
    for (const [name, hash] of Object.entries(point.inputs)) {
      params[name] = this.inputs.obtain(hash, () => deepFreeze(JSON.parse(textOf(hash))));
    }
    return {
      params: Object.freeze(params),
      shared: <Name extends string, Result>(
        name: string,
        by: readonly Name[],
        build: (params: Pick<Params, Name>) => Result,
      ): Result => {
        const key = JSON.stringify([
          name,
          by.map((parameter) => [parameter, point.inputs[parameter] ?? params[parameter]]),
        ]);
        const visible = (): Params => Object.fromEntries(by.map((parameter) => [parameter, params[parameter]]));
        return this.sharedResults.obtain(key, () => build(visible() as Pick<Params, Name>)) as Result;
      },
    };
  }
}
