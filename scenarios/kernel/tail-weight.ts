/**
 * How heavy the tails are that a replication has drawn from. A law's tail weight is the share of its second moment that
 * lies in its largest one draw in a million: 0.0001 for an exponential, 0.06 for a Pareto of shape 2.5, and 1 where the
 * variance is infinite. It is the second moment because a queue's mean wait goes with that. The harness stores the
 * greatest weight for each replication, and asks for more replications as it grows.
 *
 * A sampler only notes its parameter. The weight is worked out when the replication ends.
 */
import { exp, expm1, ln, lnGamma, pow } from './math.ts';

const RAREST = 1e-6;
/** Below this, the skewness of the results is warning enough, and the weight counts as 0. */
const MILD = 0.005;

/** A replication of very many draws meets rarer ones, so only those of one replication in 100 count for it. */
const rarestOf = (draws: number): number => Math.min(RAREST, 0.01 / draws);

/** The heaviest law of one family that a replication has drawn from, and how often. */
class Heaviest {
  /** Grows with the weight. */
  private severity: number;
  private draws = 0;
  private readonly least: number;
  private readonly weightOf: (severity: number, draws: number) => number;

  /** Laws below the `least` severity are known to be mild, and a draw from one costs a single comparison. */
  constructor(least: number, weightOf: (severity: number, draws: number) => number) {
    this.least = least;
    this.severity = least;
    this.weightOf = weightOf;
  }

  /** Whether the draw is from the heaviest law so far. */
  note(severity: number): boolean {
    if (!(severity >= this.severity)) return false;
    this.draws = severity === this.severity ? this.draws + 1 : 1;
    this.severity = severity;
    return true;
  }

  takeWeight(): number {
    if (this.draws === 0) return 0;
    const weight = this.weightOf(this.severity, this.draws);
    this.severity = this.least;
    this.draws = 0;
    return weight;
  }
}

/** The chance that a gamma variate of shape a exceeds x, by the series for its complement. For an x up to about 50. */
function gammaTail(a: number, x: number): number {
  let term = 1;
  let sum = 1;
  for (let k = 1; term > 1e-12 * sum; k++) {
    term *= x / (a + k);
    sum += term;
  }
  return 1 - sum * exp(a * ln(x) - x - lnGamma(a + 1));
}

/** What a standard normal value exceeds with a small chance, to within 0.0005 (Abramowitz and Stegun, 26.2.23). */
function normalExceeded(chance: number): number {
  const t = Math.sqrt(-2 * ln(chance));
  return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

function lognormalWeight(sigma: number, draws: number): number {
  const z = Math.min(2 * sigma - normalExceeded(rarestOf(draws)), 8);
  const tail = gammaTail(0.5, (z * z) / 2) / 2;
  return z < 0 ? tail : 1 - tail;
}

const weibullWeight = (shape: number, draws: number): number =>
  gammaTail(1 + 2 / Math.max(shape, 0.01), -ln(rarestOf(draws)));

/** A power law looks the same at every scale, so more draws do not lighten it. */
const paretoWeight = (shape: number): number => (shape <= 2 ? 1 : pow(RAREST, 1 - 2 / shape));

/** `span` is ln(maximum / minimum). The second moment up to x grows as (x / minimum)^(2 - shape) - 1. */
function boundedParetoWeight(shape: number, span: number, draws: number): number {
  const rarest = rarestOf(draws);
  const threshold = -ln(rarest + (1 - rarest) * exp(-shape * span)) / shape;
  const growth = 2 - shape;
  // The quotient is 0 / 0 where the bounds are equal, and overflows where they are hundreds of decades apart.
  const share = 1 - (growth === 0 ? threshold / span : expm1(growth * threshold) / expm1(growth * span));
  return Number.isNaN(share) ? Number(span > 1) : share;
}

/** The chance of the longer of a hyperexponential's phases: the root of 2p(1 - p) = 1 / (cv² + 1), in a form that does not cancel. */
export function rarePhase(cv: number): number {
  const moment = cv * cv + 1;
  return 1 / (moment * (1 + Math.sqrt(1 - 2 / moment)));
}

/**
 * A hyperexponential's tail is light, but a study may miss its longer phase altogether. This is the weight at which
 * the harness runs enough replications to expect that phase five times.
 */
function hyperexponentialWeight(cv: number, draws: number): number {
  const expected = draws * rarePhase(cv);
  // A replication of a few draws is no average, so a study has 300 or more of them.
  return draws < 10 && 300 * expected >= 5 ? 0 : 1 / (1 + 2000 * expected);
}

/** Two parameters have no order of their own, so these laws are ranked by the weight of a single draw. */
class HeaviestBoundedPareto {
  private latest = { shape: 0, span: 0, weight: 0 };
  private heaviest = this.latest;
  private readonly ranking = new Heaviest(MILD, (_, draws) =>
    boundedParetoWeight(this.heaviest.shape, this.heaviest.span, draws),
  );

  note(shape: number, span: number): void {
    if (shape !== this.latest.shape || span !== this.latest.span)
      this.latest = { shape, span, weight: boundedParetoWeight(shape, span, 1) };
    if (this.ranking.note(this.latest.weight)) this.heaviest = this.latest;
  }

  takeWeight(): number {
    return this.ranking.takeWeight();
  }
}

/** Pareto and Weibull tails grow heavier as the shape falls, so their samplers note minus the shape. */
export const drawn = {
  pareto: new Heaviest(-3.3, (severity) => paretoWeight(-severity)),
  weibull: new Heaviest(-0.45, (severity, draws) => weibullWeight(-severity, draws)),
  lognormal: new Heaviest(1.05, lognormalWeight),
  hyperexponential: new Heaviest(1, hyperexponentialWeight),
  boundedPareto: new HeaviestBoundedPareto(),
};

const FAMILIES = Object.values(drawn);

/** The greatest weight among the laws drawn from since the last call, to four decimals. It is 0 if all are mild. */
export function takeTailWeight(): number {
  let weight = 0;
  for (const family of FAMILIES) weight = Math.max(weight, family.takeWeight());
  return weight < MILD ? 0 : Math.round(10_000 * weight) / 10_000;
}
