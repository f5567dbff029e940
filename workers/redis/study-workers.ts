/** What a coordinator makes of the registry: which workers compute for its study, and its share of their threads. */

import { counted, onceEach } from '../../support/wording.ts';
import type { LocatedStraggler } from '../executor.ts';
import { type Member, type Members, type WorkerEntry, whyNotComputing } from './registry.ts';

const MAX_REASONS_SAID = 10;

interface Demand {
  readonly id: string;
  /** How many threads the study could keep busy. */
  readonly wanted: number;
}

/**
 * A study's max-min fair share of the threads: all get the same, and what one cannot use goes to the others. Every
 * coordinator works this out for itself from the same registry. None gets less than one, so where there are more studies
 * than threads, they take turns in the queue.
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

export interface StudyWorkersSetting {
  /** What a user types to start a worker for this study. */
  readonly workerCommand: string;
  /** How long to go without a worker before saying so. */
  readonly noWorkerMs: number;
  readonly say: (message: string) => void;
}

/** The workers that compute for a study, as of the last refresh. It tells the user when they change. */
export class StudyWorkers {
  /** This study's share. */
  threads = 0;
  stragglers: LocatedStraggler[] = [];
  /** Why a connected worker cannot run the model, if no other computes for the study. */
  unfitReason?: string;
  private readonly sayOnce = onceEach(this.setting.say, MAX_REASONS_SAID);
  private computing = new Map<string, WorkerEntry>();
  private noWorker?: { since: number; said: boolean };

  constructor(
    private readonly self: Member,
    private readonly setting: StudyWorkersSetting,
  ) {}

  has(worker: string): boolean {
    return this.computing.has(worker);
  }

  hasOtherThan(worker: string): boolean {
    return this.computing.size > (this.has(worker) ? 1 : 0);
  }

  refresh({ workers, studies }: Members): void {
    const { self } = this;
    const able = workers.filter((worker) => whyNotComputing(worker, self) === undefined);
    const threadsFor = (study: Member): number =>
      able.reduce((sum, worker) => sum + (whyNotComputing(worker, study) === undefined ? worker.threads : 0), 0);
    const demands = studies.map((study) => ({
      id: study.id,
      wanted: Math.min(study.total - study.done, threadsFor(study)),
    }));
    this.sayWhoCannotCompute(workers);
    this.sayWhoIsLost(workers);
    this.sayIfNoWorker(able.length, workers.length);
    this.computing = new Map(able.map((worker) => [worker.id, worker]));
    this.threads = fairShare(threadsFor(self), self.id, demands);
    this.unfitReason = able.length === 0 ? workers[0]?.unfit[self.id] : undefined;
    this.stragglers = able.flatMap(({ host, stragglers }) =>
      stragglers.filter(({ run }) => run === self.id).map((each) => ({ ...each, host })),
    );
  }

  private sayWhoCannotCompute(connected: readonly WorkerEntry[]): void {
    for (const worker of connected) {
      const why = whyNotComputing(worker, this.self);
      if (why !== undefined)
        this.sayOnce(`The worker on ${worker.host} (process ${worker.pid}) does not compute for this study: ${why}`);
    }
  }

  private sayWhoIsLost(connected: readonly WorkerEntry[]): void {
    const present = new Set(connected.map(({ id }) => id));
    const [first, ...others] = [...this.computing.values()].filter(({ id }) => !present.has(id));
    if (first === undefined) return;
    const more = others.length > 0 ? ` and ${counted(others.length, 'other')}` : '';
    this.setting.say(
      `Lost the worker on ${first.host} (process ${first.pid})${more}. Unfinished shards are dispatched again.`,
    );
  }

  private sayIfNoWorker(able: number, connected: number): void {
    const { workerCommand, noWorkerMs, say } = this.setting;
    if (able > 0) {
      if (this.noWorker?.said) say(`Going on with ${counted(able, 'worker')}.`);
      this.noWorker = undefined;
      return;
    }
    this.noWorker ??= { since: performance.now(), said: false };
    if (this.noWorker.said || performance.now() - this.noWorker.since < noWorkerMs) return;
    this.noWorker.said = true;
    const which = connected === 0 ? 'No worker is connected' : 'No worker that is connected can compute for this study';
    say(`${which}. Waiting for one; start it with: ${workerCommand}`);
  }
}
