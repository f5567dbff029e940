import type { Stream } from '../../kernel/index.ts';
import { type Level, NONE } from '../policy.ts';
import { WORST_KEY } from './key.ts';

export const TIE_BREAKS = ['closest', 'random'] as const;
export type TieBreak = (typeof TIE_BREAKS)[number];

/**
 * One choice at a time: the least key wins, and ties are drawn at random, under `closest` only among those of the
 * lowest level. A candidate is a number below `candidates`. It may stand for several tied servers, with a ticket for
 * each, and counts once however often it is entered.
 */
export class ArgMin {
  /** Which of the latest winner's tickets was drawn, from 0. */
  ticket = 0;
  /** The least key so far. A candidate with a greater one need not be entered. */
  bestKey = WORST_KEY;
  private readonly random: Stream;
  private readonly levelWeight: number;
  private bestLevel = 0;
  /** The first candidate with the best key and level. Those that tie with it are its rivals. */
  private leader = NONE;
  private tickets = 0;
  private rivalCount = 0;
  private readonly rivals: Int32Array;
  /** The tickets of the leader and of the rivals before each position. */
  private readonly ticketsBefore: Int32Array;
  /** Where a candidate stands among the rivals. Never cleared: an entry holds only if `rivals` points back. */
  private readonly positions: Int32Array;

  constructor(candidates: number, random: Stream, tieBreak: TieBreak = 'random') {
    this.random = random;
    this.levelWeight = tieBreak === 'closest' ? 1 : 0;
    this.rivals = new Int32Array(candidates);
    this.ticketsBefore = new Int32Array(candidates);
    this.positions = new Int32Array(candidates);
  }

  /** Whether a candidate with this key and level would lead or tie. */
  admits(key: number, level: Level): boolean {
    return key < this.bestKey || (key === this.bestKey && level * this.levelWeight <= this.bestLevel);
  }

  /** `tickets` is 1 or more. WORST_KEY may be entered only after some better key. */
  enter(candidate: number, key: number, level: Level, tickets: number): void {
    if (key > this.bestKey) return;
    const rank = level * this.levelWeight;
    if (key < this.bestKey || rank < this.bestLevel) {
      this.bestKey = key;
      this.bestLevel = rank;
      this.leader = candidate;
      this.tickets = tickets;
      this.rivalCount = 0;
    } else if (rank === this.bestLevel) this.addRival(candidate, tickets);
  }

  /** Returns the winner, or NONE if nothing was entered, and starts the next choice. */
  draw(): number {
    if (this.bestKey === WORST_KEY) return NONE;
    this.bestKey = WORST_KEY;
    this.ticket = this.tickets === 1 ? 0 : this.random.integer(this.tickets);
    return this.rivalCount === 0 ? this.leader : this.holder();
  }

  private addRival(candidate: number, tickets: number): void {
    const { rivals, rivalCount } = this;
    const position = this.positions[candidate];
    if (candidate === this.leader || (position < rivalCount && rivals[position] === candidate)) return;
    rivals[rivalCount] = candidate;
    this.positions[candidate] = rivalCount;
    this.ticketsBefore[rivalCount] = this.tickets;
    this.tickets += tickets;
    this.rivalCount = rivalCount + 1;
  }

  /** Finds whose ticket was drawn, and counts it from their first. */
  private holder(): number {
    let position = this.rivalCount - 1;
    while (position >= 0 && this.ticket < this.ticketsBefore[position]) position--;
    if (position < 0) return this.leader;
    this.ticket -= this.ticketsBefore[position];
    return this.rivals[position];
  }
}
