import type { PrepareContext, Scenario } from '../scenarios/kernel/index.ts';
import { deepFreeze } from './content.ts';
import { Recent } from './recent.ts';
import type { PointInputs } from './shard.ts';

type Params = Record<string, unknown>;

const INPUTS_KEPT = 16;
const SHARED_RESULTS_KEPT = 128;

/** Names that the language itself asks any object for. */
const PROBED = new Set(['then', 'toJSON']);

/**
 * Scenarios are not type-checked, and a misspelt parameter would be undefined, for which a sampler takes its default.
 * Only a name that the object lacks reaches this prototype, so reading a real parameter costs nothing.
 */
const REFUSES_OTHER_NAMES = new Proxy(
  {},
  {
    get(plain, name, params) {
      if (typeof name === 'symbol' || name in plain || PROBED.has(name)) return Reflect.get(plain, name, params);
      throw new Error(`there is no parameter ${name} here, only: ${Object.keys(params).join(', ')}`);
    },
  },
);

function sealed(params: Params, names: readonly string[]): Params {
  const chosen = Object.fromEntries(names.map((name) => [name, params[name]]));
  return Object.freeze(Object.setPrototypeOf(chosen, REFUSES_OTHER_NAMES));
}

/** Builds what one scenario's `check` and `prepare` are given, and keeps the work that points share. */
export class PointContexts {
  private readonly inputs = new Recent<unknown>(INPUTS_KEPT);
  private readonly sharedResults = new Recent<unknown>(SHARED_RESULTS_KEPT);

  private readonly names: readonly string[];

  constructor(scenario: Scenario) {
    this.names = Object.keys(scenario.params.shape);
  }

  of(point: Omit<PointInputs, 'key'>, textOf: (hash: string) => string): PrepareContext<Params> {
    const params: Params = { ...deepFreeze(point.params) };
    for (const [name, hash] of Object.entries(point.inputs)) {
      params[name] = this.inputs.obtain(hash, () => deepFreeze(JSON.parse(textOf(hash))));
    }
    return {
      params: sealed(params, [...this.names, ...Object.keys(params)]),
      shared: <Name extends string, Result>(
        name: string,
        by: readonly Name[],
        build: (params: Pick<Params, Name>) => Result,
      ): Result => {
        const key = JSON.stringify([
          name,
          by.map((parameter) => [parameter, point.inputs[parameter] ?? params[parameter]]),
        ]);
        return this.sharedResults.obtain(key, () => build(sealed(params, by) as Pick<Params, Name>)) as Result;
      },
    };
  }
}
