import { EventHeap } from '../kernel/index.ts';
import type { Results } from './metrics.ts';
import { LEVELS, type Level, LOCAL, RACK, REMOTE } from './policy.ts';

/** The metrics that are taken over the measured tasks. */
export class TaskStatistics {
  private readonly tasks: number;
  private totalWait = 0;
  private totalCompletionTime = 0;
  private readonly levelCounts = new Int32Array(LEVELS);
  /** The longest times so far, just enough of them that the shortest ends as the 99th percentile. */
  private readonly longest: EventHeap;

  constructor(tasks: number) {
    const kept = tasks - Math.ceil((99 * tasks) / 100) + 1;
    this.tasks = tasks;
    this.longest = new EventHeap(kept);
    for (let placeholder = 0; placeholder < kept; placeholder++) this.longest.push(0, 0);
  }

  record(wait: number, runningTime: number, level: Level): void {
    const completionTime = wait + runningTime;
    this.totalWait += wait;
    this.totalCompletionTime += completionTime;
    this.levelCounts[level]++;
    if (completionTime > this.longest.nextTime) {
      this.longest.pop();
      this.longest.push(completionTime, 0);
    }
  }

  /** Whether every measured task has been recorded, which happens when it starts. */
  isComplete(): boolean {
    const { levelCounts } = this;
    return levelCounts[LOCAL] + levelCounts[RACK] + levelCounts[REMOTE] === this.tasks;
  }

  results(): Omit<Results, 'utilization' | 'throughput' | 'meanInSystem' | 'backlogGrowth' | 'cutShort'> {
    const { tasks, levelCounts } = this;
    return {
      meanCompletionTime: this.totalCompletionTime / tasks,
      p99CompletionTime: this.longest.nextTime,
      meanWaitTime: this.totalWait / tasks,
      localFraction: levelCounts[LOCAL] / tasks,
      rackFraction: levelCounts[RACK] / tasks,
      remoteFraction: levelCounts[REMOTE] / tasks,
    };
  }
}
