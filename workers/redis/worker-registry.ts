import { counted } from '../../support/wording.ts';
import type { Straggler } from '../executor.ts';
import { type Member, type StudyEntry, type WorkerEntry, whyNotComputing } from './members.ts';

const MOST_OBSTACLES_SAID = 10;

export interface CrewSetting {
  /** What a user types to start a worker for this study. */
  readonly workerCommand: string;
  /** How long to go without a worker before saying so. */
  readonly noWorkerMs: number;
  readonly say: (message: string) => void;
}

/** The workers that compute for a study, as the roster last showed them. */
export class Crew {
  /** This study's share. */
  threads = 0;
  stragglers: Straggler[] = [];
  unfitReason?: string;
  private readonly self: Member;
  private readonly setting: CrewSetting;
  private readonly obstaclesSaid = new Set<string>();
  private members = new Map<string, WorkerEntry>();
  private lonely?: { since: number; said: boolean };

  constructor(self: Member, setting: CrewSetting) {
    this.self = self;
    this.setting = setting;
  }

  get size(): number {
    return this.members.size;
  }

  has(worker: string): boolean {
    return this.members.has(worker);
  }

  muster(workers: readonly WorkerEntry[], studies: readonly StudyEntry[]): void {
    const { self } = this;
    const able = workers.filter((worker) => this.isAble(worker));
    const threadsFor = (study: Member): number =>
      able.reduce((sum, worker) => sum + (whyNotComputing(worker, study) === undefined ? worker.threads : 0), 0);
    const demands = studies.map((study) => ({
      id: study.id,
      wanted: Math.min(study.total - study.done, threadsFor(study)),
    }));
    this.mindLosses(workers);
    this.members = new Map(able.map((worker) => [worker.id, worker]));
    this.threads = fairShare(threadsFor(self), self.id, demands);
    this.unfitReason = able.length === 0 ? workers[0]?.unfit[self.id] : undefined;
    this.stragglers = able.flatMap(({ host, lingering }) =>
      lingering.filter(({ run }) => run === self.id).map((each) => ({ ...each, host })),
    );
    this.mindLoneliness(able.length, workers.length);
  }

  private isAble(worker: WorkerEntry): boolean {
    const why = whyNotComputing(worker, this.self);
    if (why === undefined) return true;
    const message = `The worker on ${worker.host} (process ${worker.pid}) does not compute for this study: ${why}`;
    if (!this.obstaclesSaid.has(message) && this.obstaclesSaid.size < MOST_OBSTACLES_SAID) {
      this.obstaclesSaid.add(message);
      this.setting.say(message);
    }
    return false;
  }

  private mindLosses(connected: readonly WorkerEntry[]): void {
    const present = new Set(connected.map(({ id }) => id));
    const [first, ...others] = [...this.members.values()].filter(({ id }) => !present.has(id));
    if (first === undefined) return;
    const more = others.length > 0 ? ` and ${counted(others.length, 'other')}` : '';
    this.setting.say(
      `Lost the worker on ${first.host} (process ${first.pid})${more}. Unfinished shards are dealt out again.`,
    );
  }

  private mindLoneliness(able: number, connected: number): void {
    const { workerCommand, noWorkerMs, say } = this.setting;
    if (able > 0) {
      if (this.lonely?.said) say(`Going on with ${counted(able, 'worker')}.`);
      this.lonely = undefined;
      return;
    }
    this.lonely ??= { since: performance.now(), said: false };
    if (this.lonely.said || performance.now() - this.lonely.since < noWorkerMs) return;
    this.lonely.said = true;
    const which = connected === 0 ? 'No worker is connected' : 'No worker that is connected can compute for this study';
    say(`${which}. Waiting for one; start it with: ${workerCommand}`);
  }
}

export interface Demand {
  readonly id: string;
  /** How many threads the study could keep busy. */
  readonly wanted: number;
}

/**
 * A study's max-min fair share of the threads: all get the same, and what one cannot use goes to the others. Every
 * coordinator works this out for itself from the same roster. None gets less than one, so the queue takes turns.
 */
export function fairShare(threads: number, self: string, studies: readonly Demand[]): number {
  const rising = studies.toSorted((a, b) => a.wanted - b.wanted || (a.id < b.id ? -1 : 1));
  let left = threads;
  for (const [at, { id, wanted }] of rising.entries()) {
    const share = Math.floor(left / (rising.length - at));
    if (id === self) return Math.max(share, Math.min(1, threads));
    left -= Math.min(share, wanted);
  }
  return threads;
}
