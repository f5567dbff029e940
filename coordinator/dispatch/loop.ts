/** The one loop that drives every study. It is handed its planner, executor, log and clock. */
import { counted, wholeNumber } from '../../support/wording.ts';
import type { Collected, Executor, Progress } from '../../workers/executor.ts';
import type { Position, Shard, ShardResult, Slice } from '../../workers/shard.ts';
import { Agenda, type Strategy } from './agenda.ts';
import { Auditor, isAudit } from './auditor.ts';
import { Backlog, SHARD_MS } from './backlog.ts';
import { Flight, leftOver } from './flight.ts';
import { ABANDONED_AT_A_POINT, HopeWatch } from './hopeless.ts';
import { Ledger, type ResultLog, totalOf } from './ledger.ts';
import type { Difference } from './mismatch.ts';
import { Pace } from './progress.ts';
import { StragglerWatch } from './stragglers.ts';
import { type Ruling, Suspects } from './suspects.ts';

export interface Model extends Pick<Shard, 'code' | 'policies' | 'seed' | 'timeoutSeconds'> {
  readonly metrics: readonly string[];
  /** Whether a replication must give the same answer twice. */
  readonly repeatable: boolean;
  /** A user's code is audited more thoroughly than ours. */
  readonly ownCode: boolean;
}

export interface LoopSetting {
  readonly model: Model;
  readonly strategy: Strategy;
  readonly executor: Executor;
  readonly log: ResultLog;
  /** In milliseconds. */
  readonly clock: () => number;
  /** Names the point that has a key. */
  readonly describe: (key: string) => string;
  readonly say: (message: string) => void;
  /** Sees each result before it is stored or compared, and throws if it must not be. */
  readonly admit: (result: ShardResult) => Promise<void>;
  /** Hears of the first replication to give two answers. */
  readonly onMismatch: (difference: Difference) => Promise<void>;
  /** A replication that should be among those that are run twice. */
  readonly doubted?: Slice;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** A shard that runs alone goes a replication at a time, which is slow. */
const ALONE_MS = 10_000;
const MOST_NEWS = 5;

interface Landed {
  readonly onTime: ShardResult[];
  /** Answers to shards that were taken for lost. */
  readonly late: ShardResult[];
  readonly audits: [Shard, ShardResult][];
  readonly guilty: NonNullable<Ruling['guilty']>[];
}

class Dealer {
  private readonly setting: LoopSetting;
  private readonly backlog = new Backlog();
  private readonly auditor: Auditor;
  private readonly suspects: Suspects;
  private readonly pace = new Pace();
  private readonly flight: Flight;
  private readonly ledger: Ledger;
  private readonly agenda: Agenda;
  private readonly hope: HopeWatch;
  private readonly stragglers: StragglerWatch;
  private readonly abandonedAt = new Map<string, number>();
  private readonly newsSaid = new Set<string>();
  private shardCount = 0;
  /** Replications that were handed out and then left unrun. */
  private dropped = 0;

  constructor(setting: LoopSetting) {
    const { model, log, describe, say, onMismatch } = setting;
    this.setting = setting;
    this.suspects = new Suspects(model.repeatable);
    this.flight = new Flight(model.metrics);
    this.ledger = new Ledger(log, model.repeatable ? onMismatch : undefined);
    // For a model that cannot repeat, trying a failure again would be drawing until one passes.
    this.agenda = new Agenda(setting.strategy, this.ledger, model.repeatable);
    this.auditor = new Auditor(this.ledger);
    this.hope = new HopeWatch(this.ledger, this.backlog);
    this.stragglers = new StragglerWatch(this.backlog, describe, say);
  }

  async run(): Promise<void> {
    const { executor, clock, say, signal } = this.setting;
    await this.begin();
    let stragglers: Collected['stragglers'] = [];
    while (
      this.isWaiting() ||
      this.flight.awaited.size > 0 ||
      this.auditor.conclude((key) => this.backlog.measuredMs(key))
    ) {
      signal?.throwIfAborted();
      this.report(stragglers);
      // What is under way may yet succeed, so it is waited for.
      const hopeless = this.hope.isHopeless(clock(), executor.threads);
      if (hopeless && this.flight.awaited.size + this.suspects.trials.length === 0) {
        const { failed, abandoned } = this.ledger.tally;
        return say(`Stopped early: all ${wholeNumber(failed + abandoned)} replications that were tried have failed.`);
      }
      await this.deal(hopeless);
      const collected = await executor.collect();
      const landed = this.land(collected);
      // Dealing before the write keeps the threads busy while the disk syncs.
      if (landed.late.length + landed.guilty.length === 0) await this.deal(hopeless);
      await this.enter(landed);
      stragglers = collected.stragglers;
    }
    this.report([], true);
  }

  private isWaiting(): boolean {
    return this.backlog.size > 0 || this.suspects.trials.length > 0 || this.auditor.audits.length > 0;
  }

  private async begin(): Promise<void> {
    const { model } = this.setting;
    const { wanted, open } = await this.agenda.start();
    if (wanted.some(({ point }) => this.ledger.hasSucceeded(point.key))) this.hope.takeHeart();
    if (model.repeatable)
      this.auditor.choose(wanted, open[0], Object.keys(model.policies), model.ownCode, this.setting.doubted);
    this.backlog.add(open);
  }

  /**
   * A short shard has another waiting behind it, to hide the way there and back. A long one needs none, and a waiting
   * one would take a thread that is another study's share.
   */
  private window(): number {
    return Math.round(this.setting.executor.threads * (1 + Math.min(1, SHARD_MS / this.backlog.latestMs)));
  }

  private nextWork(hopeless: boolean): Pick<Shard, 'slices' | 'budgetMs' | 'alone'> | undefined {
    const trial = this.suspects.trials.shift();
    if (trial !== undefined) return { ...trial, budgetMs: ALONE_MS };
    const audit = this.auditor.audits.shift();
    if (audit !== undefined) return { slices: audit, alone: 'thread', budgetMs: ALONE_MS };
    const { backlog } = this;
    const { threads } = this.setting.executor;
    if (backlog.size === 0 && this.flight.awaited.size < threads)
      backlog.add(this.agenda.runAhead((key) => backlog.bite(key)));
    if (hopeless || backlog.size === 0) return undefined;
    const budgetMs = 2 * Math.max(SHARD_MS, backlog.shardMs(threads));
    return { slices: backlog.take(threads), budgetMs };
  }

  private async deal(hopeless: boolean): Promise<void> {
    const { executor, model } = this.setting;
    const { code, policies, seed, timeoutSeconds } = model;
    const shards: Shard[] = [];
    while (this.flight.awaited.size < this.window()) {
      const work = this.nextWork(hopeless);
      if (work === undefined) break;
      const shard = { id: this.shardCount++, code, policies, seed, timeoutSeconds, ...work };
      this.flight.awaited.set(shard.id, shard);
      shards.push(shard);
    }
    if (shards.length > 0) await executor.submit(shards);
  }

  /** Sorts out the results, and takes back the work that was not done. */
  private land({ results, lost, deserted }: Collected): Landed {
    const { ledger, suspects } = this;
    const landed: Landed = { onTime: [], late: [], audits: [], guilty: [] };
    for (const result of results) {
      const { shard, late, fits } = this.flight.land(result) ?? {};
      if (shard === undefined) continue;
      if (fits && isAudit(shard)) landed.audits.push([shard, result]);
      if (isAudit(shard)) continue;
      if (fits) landed[late ? 'late' : 'onTime'].push(result);
      if (fits) this.backlog.measure(result.slices);
      if (late) continue;
      const left = ledger.open(leftOver(shard, fits ? result : undefined));
      this.follow(
        fits && result.halt ? suspects.judgeHalt(shard, result, result.halt, left) : { innocent: left },
        landed,
      );
    }
    for (const shard of lost.flatMap((id) => this.flight.lose(id) ?? [])) {
      if (isAudit(shard)) {
        this.auditor.audits.push(shard.slices);
        continue;
      }
      const left = ledger.open(shard.slices);
      this.follow(deserted.includes(shard.id) ? suspects.judgeDesertion(shard, left) : { innocent: left }, landed);
    }
    return landed;
  }

  private follow({ innocent, guilty, news }: Ruling, landed: Landed): void {
    this.backlog.add(innocent);
    if (guilty !== undefined) landed.guilty.push(guilty);
    if (news === undefined || this.newsSaid.has(news) || this.newsSaid.size >= MOST_NEWS) return;
    this.newsSaid.add(news);
    this.setting.say(news);
  }

  private async enter({ onTime, late, audits, guilty }: Landed): Promise<void> {
    const { ledger, backlog } = this;
    for (const result of [...onTime, ...late, ...audits.map(([, result]) => result)]) await this.setting.admit(result);
    await ledger.enter(onTime);
    for (const result of late) await ledger.enter([result]);
    for (const [shard, result] of audits) await this.auditor.judge(shard, result);
    const stored = [...onTime, ...late].flatMap(({ slices }) => slices);
    this.auditor.notice(stored, this.setting.executor.threads);
    for (const { reason, ...at } of guilty) await this.abandon(at, reason);
    if (late.length > 0) backlog.add(ledger.open(backlog.drain()));
    if (stored.length + guilty.length === 0) return;
    backlog.add(await this.agenda.advance([...stored, ...guilty].map(({ key }) => key)));
    const { satisfied } = this.agenda;
    if (satisfied) {
      backlog.drain();
      this.suspects.trials.length = 0;
    }
    const isNeeded = ({ slices }: Shard): boolean =>
      !satisfied && slices.some((slice) => ledger.open([slice]).length > 0);
    this.setting.executor.withdraw(this.flight.withdraw(isNeeded, satisfied || late.length > 0));
  }

  private async abandon(at: Position, reason: string): Promise<void> {
    const { describe, say } = this.setting;
    await this.ledger.abandon(at, reason);
    const count = (this.abandonedAt.get(at.key) ?? 0) + 1;
    this.abandonedAt.set(at.key, count);
    if (count < ABANDONED_AT_A_POINT || this.ledger.hasSucceeded(at.key)) return;
    const waiting = this.backlog.drain();
    const dropped = waiting.filter(({ point }) => point.key === at.key);
    this.backlog.add(waiting.filter(({ point }) => point.key !== at.key));
    for (const slice of dropped) this.ledger.close(at.key, slice);
    this.dropped += totalOf(dropped);
    if (dropped.length > 0)
      say(`Left ${describe(at.key)}: ${counted(count, 'replication')} there gave no result, and none has ended.`);
  }

  private report(stragglers: Collected['stragglers'], finished = false): void {
    const { executor, clock, onProgress } = this.setting;
    const { tally } = this.ledger;
    const failed = tally.failed + tally.abandoned;
    const done = tally.succeeded + failed;
    const total = finished ? done : Math.max(done, this.agenda.expected - this.dropped);
    const remainingSeconds = this.pace.remainingSeconds(clock(), done, total);
    const progress = {
      done,
      failed,
      total,
      finished,
      remainingSeconds,
      slow: this.stragglers.sentences(stragglers),
    };
    executor.advertise(progress);
    onProgress?.(progress);
  }
}

/**
 * Runs until every replication that the planner wants has a result, has failed or is abandoned, or until it is plain
 * that the model always fails. Throws the signal's reason if it is aborted.
 */
export function drive(setting: LoopSetting): Promise<void> {
  return new Dealer(setting).run();
}
