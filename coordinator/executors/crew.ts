import { counted } from '../../support/wording.ts';
import type { Straggler } from '../../workers/executor.ts';
import { type Member, obstacle, type StudyEntry, type WorkerEntry } from '../../workers/redis/roster.ts';
import { fairShare } from './fair-share.ts';

const MOST_OBSTACLES_SAID = 10;

export interface CrewSetting {
  /** What a user types to start a worker for this study. */
  readonly workerCommand: string;
  /** How long to go without a worker before saying so. */
  readonly lonelyMs: number;
  readonly say: (message: string) => void;
}

/** The workers that compute for a study, as the roster last showed them. */
export class Crew {
  /** This study's share. */
  threads = 0;
  stragglers: Straggler[] = [];
  hindrance?: string;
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
      able.reduce((sum, worker) => sum + (obstacle(worker, study) === undefined ? worker.threads : 0), 0);
    const appetites = studies.map((study) => ({
      id: study.id,
      wanted: Math.min(study.total - study.done, threadsFor(study)),
    }));
    this.mindLosses(workers);
    this.members = new Map(able.map((worker) => [worker.id, worker]));
    this.threads = fairShare(threadsFor(self), self.id, appetites);
    this.hindrance = able.length === 0 ? workers[0]?.unfit[self.id] : undefined;
    this.stragglers = able.flatMap(({ host, lingering }) =>
      lingering.filter(({ run }) => run === self.id).map((each) => ({ ...each, host })),
    );
    this.mindLoneliness(able.length, workers.length);
  }

  private isAble(worker: WorkerEntry): boolean {
    const why = obstacle(worker, this.self);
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
    const { workerCommand, lonelyMs, say } = this.setting;
    if (able > 0) {
      if (this.lonely?.said) say(`Going on with ${counted(able, 'worker')}.`);
      this.lonely = undefined;
      return;
    }
    this.lonely ??= { since: performance.now(), said: false };
    if (this.lonely.said || performance.now() - this.lonely.since < lonelyMs) return;
    this.lonely.said = true;
    const which = connected === 0 ? 'No worker is connected' : 'No worker that is connected can compute for this study';
    say(`${which}. Waiting for one; start it with: ${workerCommand}`);
  }
}
