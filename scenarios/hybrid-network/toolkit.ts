/** `croupier/hybrid-network`: what a user needs to write a policy for this scenario, or to wrap one of ours. */
import { circuitPolicy } from './policies/policy.ts';

/**
 * Declares a circuit policy for `hybrid-network`.
 *
 * @example export default definePolicy({ name: 'one-circuit', create: () => ({ match: () => [[0, 1]] }) });
 */
export const definePolicy = circuitPolicy.define;

export { type Network, NO_RACK } from './network.ts';
export { cThrough } from './policies/c-through.ts';
export { Demand } from './policies/demand.ts';
export { helios } from './policies/helios.ts';
export type { ActiveFlow, CircuitPolicy, Matching, PolicyContext, Tick } from './policies/policy.ts';
export { rotation, rotor } from './policies/rotor.ts';
