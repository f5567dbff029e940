/** How heavy the tails are that a replication has drawn from. The samplers note it, and the harness stores it. */
let heaviest = 0;

export function noteTailWeight(weight: number): void {
  if (weight > heaviest) heaviest = weight;
}

/** The largest weight noted since the last call, or 0. */
export function takeTailWeight(): number {
  const weight = heaviest;
  heaviest = 0;
  return weight;
}
