import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import type { Timeouts } from '../../support/timeouts.ts';
import type { RedisAddress } from './address.ts';
import { describeFailure } from './connect.ts';
import type { JobHandler } from './job-handler.ts';
import { type Member, STUDIES, WORKERS, whyNotComputing } from './members.ts';
import { Sweeper } from './sweep.ts';

const BEATS_A_SWEEP = 10;

export interface HeartbeatSetting {
  readonly address: RedisAddress;
  readonly redis: Redis;
  readonly self: Member & { readonly threads: number };
  readonly handler: JobHandler;
  readonly timeouts: Timeouts;
  readonly say: (message: string) => void;
}

/** Keeps a worker on the roster, and tells its user which studies it serves and how Redis is. */
export class Heartbeat {
  /** When Redis began to fail, if it fails now. */
  failingSince?: number;
  private readonly setting: HeartbeatSetting;
  private readonly sweeper = new Sweeper();
  private known = new Set<string>();
  private beats = 0;

  constructor(setting: HeartbeatSetting) {
    this.setting = setting;
  }

  async keepUntil(signal: AbortSignal): Promise<void> {
    const { heartbeatMs } = this.setting.timeouts;
    while (await sleep(heartbeatMs, true, { signal }).catch(() => false)) await this.beat();
  }

  async beat(): Promise<void> {
    const { address, redis, say } = this.setting;
    try {
      await this.meetStudies();
      await this.signIn();
      if (this.beats++ % BEATS_A_SWEEP === 0) await this.sweeper.step(redis);
      if (this.failingSince !== undefined) say('Redis is back.');
      this.failingSince = undefined;
    } catch (error) {
      const trouble = describeFailure(redis, error);
      if (this.failingSince === undefined) say(`Redis at ${address.shown} ${trouble}. Trying again until it is back.`);
      this.failingSince ??= performance.now();
    }
  }

  async leave(): Promise<void> {
    const { redis, self } = this.setting;
    await WORKERS.signOut(redis, self.id);
    await this.sweeper.step(redis);
  }

  private signIn(): Promise<void> {
    const { redis, self, handler } = this.setting;
    const held = [...handler.held.values()];
    const lingering = held.flatMap(({ job, lingering }) => (lingering ? { ...lingering, run: job.run } : []));
    return WORKERS.signIn(redis, {
      ...self,
      unfit: handler.unfit,
      busy: Math.min(held.length, self.threads),
      lingering,
    });
  }

  private async meetStudies(): Promise<void> {
    const { redis, self, handler, timeouts, say } = this.setting;
    const studies = await STUDIES.present(redis, timeouts);
    for (const study of studies.filter(({ id }) => !this.known.has(id))) {
      const why = whyNotComputing({ ...self, unfit: {} }, study);
      const name = `${study.name} (${study.id}, from ${study.host})`;
      say(why === undefined ? `Computing for ${name}.` : `Not computing for ${name}: ${why}`);
    }
    this.known = new Set(studies.map(({ id }) => id));
    handler.dropOrphans([...this.known], timeouts.heartbeatMs);
  }
}
