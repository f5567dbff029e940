import { NONE } from './index-set.ts';

export const linkOf = (node: number): number => 2 * node;
export const diskOf = (node: number): number => 2 * node + 1;

// A channel's figures lie side by side in one array, which keeps thousands of nodes within the processor's cache.
const USERS = 0;
/** The user that will be done first, if the channel has users. */
const HEAD = 1;
const RATE = 2;
const SERVICE = 3;
const SINCE = 4;
const DUE = 5;
const BUSY = 6;
const FIGURES = 7;

/**
 * The links and disks of all nodes. Each is shared equally by its users, which are small whole numbers. Its service is
 * what a user has received since it was last idle, so a user's goal is fixed when it joins, whoever comes and goes.
 */
export class Channels {
  private readonly figures: Float64Array;
  /** By user: the service at which it is done, and the user that is done next. */
  private readonly goals: number[] = [];
  private readonly behind: number[] = [];

  constructor(nodes: number) {
    this.figures = new Float64Array(2 * nodes * FIGURES);
  }

  /** When the next user is done. */
  due(channel: number): number {
    return this.figures[channel * FIGURES + USERS] === 0 ? Infinity : this.figures[channel * FIGURES + DUE];
  }

  /** The service that the channel had given at its last change. */
  busySeconds(channel: number): number {
    return this.figures[channel * FIGURES + BUSY];
  }

  mbLeft(channel: number, user: number, now: number): number {
    return this.goals[user] - this.serviceAt(channel * FIGURES, now);
  }

  join(channel: number, rate: number, user: number, mb: number, now: number): void {
    const { figures, goals, behind } = this;
    const at = channel * FIGURES;
    let ahead = NONE;
    let next = figures[at + USERS] === 0 ? NONE : figures[at + HEAD] | 0;
    this.advance(at, now, 1);
    figures[at + RATE] = rate;
    while (goals.length <= user) behind[goals.push(0) - 1] = NONE;
    goals[user] = figures[at + SERVICE] + mb;
    for (; next !== NONE && goals[next] <= goals[user]; next = behind[next]) ahead = next;
    behind[user] = next;
    this.link(at, ahead, user, now);
  }

  leave(channel: number, user: number, now: number): void {
    const at = channel * FIGURES;
    let ahead = NONE;
    for (let each = this.figures[at + HEAD] | 0; each !== user; each = this.behind[each]) ahead = each;
    this.advance(at, now, -1);
    this.link(at, ahead, this.behind[user], now);
  }

  /** Removes the user that is due now. */
  release(channel: number, now: number): number {
    const at = channel * FIGURES;
    const user = this.figures[at + HEAD] | 0;
    this.advance(at, now, -1);
    this.figures[at + SERVICE] = this.goals[user];
    this.link(at, NONE, this.behind[user], now);
    return user;
  }

  private serviceAt(at: number, now: number): number {
    const { figures } = this;
    const users = figures[at + USERS];
    return users === 0 ? 0 : figures[at + SERVICE] + ((now - figures[at + SINCE]) * figures[at + RATE]) / users;
  }

  private advance(at: number, now: number, joining: number): void {
    const { figures } = this;
    if (figures[at + USERS] > 0) figures[at + BUSY] += now - figures[at + SINCE];
    figures[at + SERVICE] = this.serviceAt(at, now);
    figures[at + SINCE] = now;
    figures[at + USERS] += joining;
  }

  /** Puts `next` behind `ahead`, or at the head, and works out when the head is due. */
  private link(at: number, ahead: number, next: number, now: number): void {
    const { figures } = this;
    if (ahead === NONE) figures[at + HEAD] = next;
    else this.behind[ahead] = next;
    if (figures[at + USERS] === 0) return;
    const left = Math.max(0, this.goals[figures[at + HEAD] | 0] - figures[at + SERVICE]);
    figures[at + DUE] = now + (left * figures[at + USERS]) / figures[at + RATE];
  }
}
