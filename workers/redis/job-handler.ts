import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { IncompleteError, messageOf } from '../../support/errors.ts';
import { BUILT_IN_SCENARIOS } from '../../support/installation.ts';
import type { Timeouts } from '../../support/timeouts.ts';
import { within } from '../../support/timeouts.ts';
import { builtInBundle } from '../bundle.ts';
import type { Pool } from '../pool/pool.ts';
import type { Lingering, ShardResult } from '../shard.ts';
import { execute } from './connect.ts';
import { CLAIM, channelOf, JOB, type Job, keys, LIFETIME_SECONDS, newId, REPORT, VERDICT } from './protocol.ts';
import type { Signer } from './signer.ts';
import { fetchContent } from './stored-content.ts';

/** A withdrawn shard that is all but done still reports, which lets the coordinator compare two answers. */
const GRACE_MS = 2000;
const RETRY_MS = 500;
/** When the other workers stay busy for this many passes, a shard is run by the one that should avoid it. */
const MOST_PASSES = 40;

export interface Held {
  readonly job: Job;
  readonly ending: AbortController;
  onVerdict(wanted: boolean): void;
  lingering?: Lingering;
  orphanedMs: number;
}

export interface HandlerSetting {
  readonly worker: string;
  readonly redis: Redis;
  readonly pool: Pool;
  readonly signer: Signer;
  readonly timeouts: Timeouts;
  readonly say: (message: string) => void;
}

/** Turns jobs into reports. A job that is dropped just ends, and a coordinator that still wants it issues it again. */
export class JobHandler {
  /** By nonce. */
  readonly held = new Map<string, Held>();
  /** Why this worker cannot run a study's model, by run. */
  readonly unfit: Record<string, string> = {};
  private readonly setting: HandlerSetting;
  private readonly builtIn = new Map(BUILT_IN_SCENARIOS.map(builtInBundle).map(({ hash, text }) => [hash, text]));

  constructor(setting: HandlerSetting) {
    this.setting = setting;
  }

  /** Whether this worker should put a job back for another. `passes` counts how often that has been done. */
  shuns(text: unknown, passes: number): boolean {
    const job = this.setting.signer.verify(JOB, text);
    if (job === undefined) return false;
    return Object.hasOwn(this.unfit, job.run) || (job.shard.avoid === this.setting.worker && passes < MOST_PASSES);
  }

  /** Throws only if this worker can run nothing at all. */
  async handle(text: unknown): Promise<void> {
    const { signer, say } = this.setting;
    const job = signer.verify(JOB, text);
    if (job === undefined) return say('Dropped a job that is malformed or wrongly signed.');
    const nonce = newId();
    const held: Held = { job, ending: new AbortController(), onVerdict: () => {}, orphanedMs: 0 };
    this.held.set(nonce, held);
    try {
      if (await this.claim(held, nonce)) await this.report(held, await this.compute(held));
    } catch (error) {
      if (error instanceof IncompleteError) throw error;
      if (!held.ending.signal.aborted) say(`Handed back a shard of the study ${job.run}: ${messageOf(error)}.`);
    } finally {
      this.held.delete(nonce);
    }
  }

  /** Takes a message from this worker's channel. */
  hear(text: string): void {
    const verdict = this.setting.signer.verify(VERDICT, text);
    if (verdict !== undefined) this.held.get(verdict.nonce)?.onVerdict(verdict.wanted);
  }

  /** `runs` are those whose coordinators were seen just now, `sinceMs` after the last look. */
  dropOrphans(runs: readonly string[], sinceMs: number): void {
    for (const held of this.held.values()) {
      held.orphanedMs = runs.includes(held.job.run) ? 0 : held.orphanedMs + sinceMs;
      if (held.orphanedMs > this.setting.timeouts.orphanMs) held.ending.abort();
    }
  }

  dropAll(): void {
    for (const { ending } of this.held.values()) ending.abort();
  }

  private async claim(held: Held, nonce: string): Promise<boolean> {
    const { redis, worker, signer, timeouts } = this.setting;
    const { run, shard } = held.job;
    const verdict = new Promise<boolean>((resolve) => {
      held.ending.signal.addEventListener('abort', () => resolve(false));
      held.onVerdict = (wanted) => {
        resolve(wanted);
        if (!wanted) setTimeout(() => held.ending.abort(), GRACE_MS).unref();
      };
    });
    const listeners = await redis.publish(channelOf(run), signer.sign(CLAIM, { run, shard: shard.id, worker, nonce }));
    return listeners > 0 && within(timeouts.claimMs, verdict).catch(() => false);
  }

  private async compute(held: Held): Promise<ShardResult> {
    const { redis, pool, worker, timeouts, say } = this.setting;
    const { run, shard } = held.job;
    const result = await pool.run({
      shard,
      signal: held.ending.signal,
      fetchText: (hash) => this.builtIn.get(hash) ?? fetchContent(redis, run, hash),
      onLinger: (lingering) => {
        held.lingering = lingering;
      },
    });
    const { halt } = result;
    if (halt?.cause === 'unfit' && !Object.hasOwn(this.unfit, run)) {
      say(`Not computing for the study ${run}: ${halt.reason}`);
      this.unfit[run] = halt.reason;
      setTimeout(() => delete this.unfit[run], timeouts.unfitMs).unref();
    }
    return { ...result, halt: halt && { ...halt, by: worker } };
  }

  /** Keeps a result until Redis takes it, through an outage or while it is full. */
  private async report(held: Held, result: ShardResult): Promise<void> {
    const { run } = held.job;
    held.lingering = undefined;
    const stream = keys.reports(run);
    const text = this.setting.signer.sign(REPORT, { run, result });
    const add = (): Promise<unknown> =>
      execute(this.setting.redis.pipeline().xadd(stream, '*', 'report', text).expire(stream, LIFETIME_SECONDS));
    while (!(await add().catch(() => false))) await sleep(RETRY_MS, undefined, { signal: held.ending.signal });
  }
}
