import { circuitPolicy, type Matching } from './policy.ts';

/** The ticks in which every pair meets once. */
export const roundsOf = (racks: number): number => racks + (racks % 2) - 1;

/**
 * A round of a round-robin tournament, by the circle method. With an odd number of racks, one sits out.
 *
 * @example match: (tick) => rotation(network.racks, tick.index),
 */
export function rotation(racks: number, index: number): Matching {
  const rounds = roundsOf(racks);
  const round = index % rounds;
  const pairs: [number, number][] = rounds < racks ? [[rounds, round]] : [];
  for (let step = 1; 2 * step < rounds; step++) pairs.push([(round + step) % rounds, (round - step + rounds) % rounds]);
  return pairs;
}

/**
 * After Mellette et al. (2017), without their forwarding over two hops.
 *
 * @example const inner = rotor.create(context); // in the create of a policy that builds on it
 */
export const rotor = circuitPolicy.define({
  name: 'rotor',
  description: 'joins every pair of racks in a fixed rotation, whatever the demand',
  create: ({ network: { racks } }) => ({
    // With two racks there is only one matching, so no circuit is ever set up again.
    idleSetups: racks === 2 ? 0 : Math.floor(racks / 2),
    match: ({ index }) => rotation(racks, index),
  }),
});
