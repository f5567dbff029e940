import type { Stream } from '../kernel/index.ts';
import type { Params } from './parameters.ts';
import { LEVELS, LOCAL, REMOTE } from './policy.ts';

/** The part of `estimateError` that falls on one server and level. */
const ERROR_SHARES: Record<Params['errorMode'], (level: number, errors: Stream) => number> = {
  uniform: () => 1,
  'non-local': (level) => (level === LOCAL ? 0 : 1),
  'remote-only': (level) => (level === REMOTE ? 1 : 0),
  random: (_level, errors) => errors.uniform(-1, 1),
};

export function trueRates({ localRate, rackRate, remoteRate }: Params): Float64Array {
  return Float64Array.of(localRate, rackRate, remoteRate);
}

/** The rate of server m at level l, at 3m + l. Nothing is clamped or reordered, so a far level may look the faster. */
export function believedRates(params: Params, errors: Stream): Float64Array {
  const rates = trueRates(params);
  const share = ERROR_SHARES[params.errorMode];
  return new Float64Array(LEVELS * params.servers).map(
    (_, at) => rates[at % LEVELS] * (1 + params.estimateError * share(at % LEVELS, errors)),
  );
}
