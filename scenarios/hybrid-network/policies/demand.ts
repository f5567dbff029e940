import { NO_RACK, pairKey, racksOfPair } from '../network.ts';
import { type Edge, maximumWeightMatching } from './maximum-weight-matching.ts';
import type { Matching, Tick } from './policy.ts';

const sameEdges = (a: readonly Edge[], b: readonly Edge[]): boolean =>
  a.length === b.length && a.every((edge, at) => edge[0] === b[at][0] && edge[1] === b[at][1] && edge[2] === b[at][2]);

/**
 * Sums the demand between racks, and chooses the circuits that serve the most of it.
 *
 * @example
 * const demand = new Demand(network.racks);
 * tick.eachFlow(({ src, dst, mbLeft }) => demand.add(src, dst, mbLeft));
 * return demand.match(tick);
 */
export class Demand {
  private readonly racks: number;
  private readonly ofPair: Float64Array;
  private readonly pairs: number[] = [];
  // Long flows give the same demand tick after tick, and solving is the most expensive part of a tick.
  private solved: { readonly edges: readonly Edge[]; readonly partner: readonly number[] } = { edges: [], partner: [] };

  constructor(racks: number) {
    this.racks = racks;
    this.ofPair = new Float64Array(racks * racks);
  }

  /** Both directions count together. A pair's sum is rounded to a whole number, so choose a small unit. */
  add(src: number, dst: number, amount: number): void {
    if (!(amount >= 0 && amount < Infinity))
      throw new RangeError(`a demand must be finite and 0 or more, not ${amount}`);
    if (src === dst || !this.isRack(src) || !this.isRack(dst)) {
      throw new RangeError(`a demand needs two different racks from 0 to ${this.racks - 1}, not ${src} and ${dst}`);
    }
    const key = pairKey(this.racks, src, dst);
    if (this.ofPair[key] === 0 && amount > 0) this.pairs.push(key);
    this.ofPair[key] += amount;
  }

  /**
   * A maximum-weight matching, plus the standing circuits that it leaves room for. The sums then start again from 0.
   */
  match(tick: Pick<Tick, 'partnerOf'>): Matching {
    const edges = this.takeEdges(tick);
    if (!sameEdges(edges, this.solved.edges))
      this.solved = { edges, partner: maximumWeightMatching(edges, this.racks) };
    const matched = (rack: number): number => this.solved.partner[rack] ?? NO_RACK;
    const matching: [number, number][] = [];
    for (let rack = 0; rack < this.racks; rack++) {
      const standing = tick.partnerOf(rack);
      if (matched(rack) > rack) matching.push([rack, matched(rack)]);
      else if (standing > rack && matched(rack) === NO_RACK && matched(standing) === NO_RACK)
        matching.push([rack, standing]);
    }
    return matching;
  }

  private isRack(rack: number): boolean {
    return rack >>> 0 === rack && rack < this.racks;
  }

  /** Standing circuits weigh 1 more. All those together are less than one unit of demand, so they only settle ties. */
  private takeEdges(tick: Pick<Tick, 'partnerOf'>): Edge[] {
    const edges: Edge[] = [];
    for (const key of Int32Array.from(this.pairs).sort()) {
      const [a, b] = racksOfPair(this.racks, key);
      const demand = Math.round(this.ofPair[key]);
      if (demand > 0) edges.push([a, b, demand * this.racks + (tick.partnerOf(a) === b ? 1 : 0)]);
      this.ofPair[key] = 0;
    }
    this.pairs.length = 0;
    return edges;
  }
}
