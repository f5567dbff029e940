import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { IncompleteError } from '../../support/errors.ts';
import type { Timeouts } from '../../support/timeouts.ts';
import { within } from '../../support/timeouts.ts';
import type { Progress } from '../executor.ts';
import { COLLECT_MS, type Collected, type Executor } from '../executor.ts';
import type { Shard, ShardResult } from '../shard.ts';
import type { RedisAddress } from './address.ts';
import { Shelf } from './blob-store.ts';
import { connect, connectToWrite, describeFailure, listen } from './connect.ts';
import { JobBoard } from './job-queue.ts';
import { Grants } from './leases.ts';
import { newMember } from './member.ts';
import { STUDIES, type StudyEntry, WORKERS } from './members.ts';
import { Outage } from './outage.ts';
import { CANCEL, keys, REPORT } from './protocol.ts';
import type { Secret } from './secret.ts';
import { Signer } from './signer.ts';
import { Sweeper } from './sweep.ts';
import { Crew, type CrewSetting } from './worker-registry.ts';

export interface RedisExecutorSetting extends CrewSetting {
  readonly address: RedisAddress;
  readonly secret: Secret;
  readonly timeouts: Timeouts;
  readonly study: Pick<StudyEntry, 'name' | 'scenario' | 'directory'>;
  /** The text that workers must fetch, by hash. */
  readonly contents: ReadonlyMap<string, string>;
  readonly outageSeconds: number;
  readonly description: string;
}

const GOODBYE_MS = 1000;
const LONGEST_TEXT = 1000;

/** Hands shards to `croupier worker` processes through a BullMQ queue, and reads their reports from a stream. */
export class RedisExecutor implements Executor {
  readonly description: string;
  private readonly redis: Redis;
  /** Waits for reports, which would hold up any other command on its connection. */
  private readonly reader: Redis;
  private listener?: Redis;
  private readonly signer: Signer;
  private readonly timeouts: Timeouts;
  private readonly board: JobBoard;
  private readonly grants: Grants;
  private readonly shelf: Shelf;
  private readonly crew: Crew;
  private readonly outage: Outage;
  private readonly opened = performance.now();
  private entry: StudyEntry;
  private stocked = false;
  private cancelled = false;
  private lastUpkeep = -Infinity;
  /** How each kind of command fared when it was last tried. */
  private readonly troubles: Partial<Record<'submit' | 'upkeep' | 'read', string>> = {};
  /** Reports that the loop has been given. By the next call it has made them durable, and they can go. */
  private delivered: string[] = [];

  private constructor(setting: RedisExecutorSetting, redis: Redis, reader: Redis) {
    this.description = setting.description;
    this.redis = redis;
    this.reader = reader;
    this.timeouts = setting.timeouts;
    this.signer = new Signer(setting.secret.text);
    const self = newMember(this.signer, setting.secret);
    const { study } = setting;
    const [name, scenario, directory] = [study.name, study.scenario, study.directory].map((text) =>
      text.slice(0, LONGEST_TEXT),
    );
    this.entry = { ...self, name, scenario, directory, done: 0, failed: 0, total: 0, slow: [] };
    this.board = new JobBoard(redis, self, this.signer);
    this.grants = new Grants(redis, self.id, this.signer);
    this.shelf = new Shelf(redis, self.id, setting.contents);
    this.crew = new Crew(self, setting);
    this.outage = new Outage(setting.address.shown, setting.outageSeconds, setting.say);
  }

  static async open(setting: RedisExecutorSetting): Promise<RedisExecutor> {
    const { address, timeouts } = setting;
    const redis = await connectToWrite(address, timeouts);
    let reader: Redis | undefined;
    try {
      reader = await connect(address, timeouts);
      const executor = new RedisExecutor(setting, redis, reader);
      executor.listener = await listen(address, timeouts, executor.run, (text) => executor.hear(text));
      return executor;
    } catch (error) {
      for (const connection of [redis, reader]) connection?.disconnect();
      throw error;
    }
  }

  get run(): string {
    return this.entry.id;
  }

  /** Why no worker can run the model, if that is so of all that are connected. */
  get unfitReason(): string | undefined {
    return this.crew.unfitReason;
  }

  get threads(): number {
    return this.stocked && !this.troubles.upkeep ? this.crew.threads : 0;
  }

  async submit(shards: readonly Shard[]): Promise<void> {
    for (const { id } of shards) this.grants.offer(id);
    // Jobs that fail to get there are found missing at the next upkeep, like any that Redis loses later.
    await this.attempt('submit', () =>
      this.board.add(this.crew.size > 1 ? shards : shards.map(({ avoid, ...shard }) => shard)),
    );
  }

  async collect(): Promise<Collected> {
    if (this.cancelled) throw new IncompleteError('The study was cancelled with "croupier cancel".');
    const idle = this.threads === 0;
    const due = idle || performance.now() - this.lastUpkeep > this.timeouts.heartbeatMs / 2;
    // A job reports before it vanishes, so looking in this order never takes a finished one for lost.
    const { vanished = [], deserted = [] } = (due && (await this.attempt('upkeep', () => this.upkeep()))) || {};
    // Reports are read even if the upkeep failed: where Redis is full, that is what makes room.
    const results = await this.attempt('read', () => this.readReports(!idle));
    if (results === undefined) await sleep(COLLECT_MS);
    // The first workers are often only a moment away, and get their shards as soon as they are seen.
    else if (results.length === 0 && idle && this.threads === 0)
      await sleep(Math.min(COLLECT_MS, (performance.now() - this.opened) / 20));
    const { submit, upkeep, read } = this.troubles;
    // Results go to the log before any giving up.
    if (!results?.length) this.outage.note(read ?? upkeep ?? (this.threads > 0 ? submit : undefined));
    const lost = [...vanished, ...deserted].filter((shard) => this.grants.lose(shard));
    return { results: results ?? [], lost, deserted, stragglers: this.crew.stragglers };
  }

  withdraw(ids: readonly number[]): void {
    // A job that stays behind is refused when it is claimed.
    Promise.all([this.grants.withdraw(ids), this.board.remove(ids)]).catch(() => {});
  }

  advertise({ slow, finished, ...counts }: Progress): void {
    this.entry = { ...this.entry, ...counts, slow: slow.map((sentence) => sentence.slice(0, LONGEST_TEXT)) };
  }

  async close(): Promise<void> {
    const { redis, run } = this;
    const tidy = async (): Promise<void> => {
      const awaited = this.grants.snapshot().map(({ shard }) => shard);
      this.listener?.disconnect();
      await Promise.all([this.board.remove(awaited), this.grants.withdraw(), STUDIES.signOut(redis, run)]);
      await redis.del([keys.reports(run), ...this.shelf.keys]);
      await new Sweeper().step(redis);
      await this.board.close();
    };
    // With Redis away, the keys expire and workers drop the jobs.
    await within(GOODBYE_MS, tidy()).catch(() => {});
    for (const connection of [redis, this.reader]) connection.disconnect();
  }

  private hear(text: string): void {
    if (text === CANCEL) this.cancelled = true;
    else this.grants.hear(text);
  }

  private async attempt<Result>(
    kind: keyof typeof this.troubles,
    work: () => Promise<Result>,
  ): Promise<Result | undefined> {
    try {
      const result = await work();
      this.troubles[kind] = undefined;
      return result;
    } catch (error) {
      this.troubles[kind] = describeFailure(kind === 'read' ? this.reader : this.redis, error);
      return undefined;
    }
  }

  /** Renews this run's keys and musters the workers. Returns the shards whose job or worker is gone. */
  private async upkeep(): Promise<{ vanished: number[]; deserted: number[] }> {
    const { redis, timeouts } = this;
    const awaited = this.grants.snapshot();
    const vanished = await this.board.renew(awaited.map(({ shard }) => shard));
    await STUDIES.signIn(redis, this.entry);
    this.stocked = await this.shelf.restock();
    this.crew.muster(...(await Promise.all([WORKERS.present(redis, timeouts), STUDIES.present(redis, timeouts)])));
    this.lastUpkeep = performance.now();
    const deserted = awaited.filter(({ worker }) => worker !== undefined && !this.crew.has(worker));
    return { vanished, deserted: deserted.map(({ shard }) => shard).filter((shard) => !vanished.includes(shard)) };
  }

  private async readReports(wait: boolean): Promise<ShardResult[]> {
    const stream = keys.reports(this.run);
    if (this.delivered.length > 0) await this.reader.xdel(stream, ...this.delivered);
    const reading = wait
      ? this.reader.xread('BLOCK', COLLECT_MS, 'STREAMS', stream, '0')
      : this.reader.xread('STREAMS', stream, '0');
    const entries = (await reading)?.[0][1] ?? [];
    this.delivered = entries.map(([id]) => id);
    return entries.flatMap(([, [, text]]) => {
      const report = this.signer.verify(REPORT, text);
      if (report?.run !== this.run) return [];
      this.grants.answered(report.result.id);
      return report.result;
    });
  }
}
