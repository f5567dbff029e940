import type { FailureGaps } from './failures.ts';
import type { ExecutionTotals } from './metrics.ts';
import type { Overheads } from './overheads.ts';
import { TOLERANCE } from './time.ts';

export const WAITING = 0;
export const COMPUTING = 1;
export const WRITING = 2;
export const LOADING = 3;

/** Writes j, j + 1 and j + 2 span one whole period of the two copies' turn-taking. */
const WRITES_THAT_SHOW_A_PERIOD = 3;

export class Copy {
  /** The copy owns the marks j with j mod 2 = parity. */
  readonly parity: number;
  readonly gaps: FailureGaps;
  phase = WAITING;
  phaseEnd = 0;
  /** The mark that it is heading for or writing. Any number past the last mark stands for the end of the task. */
  goal = 0;
  nextFailure = 0;

  constructor(parity: number, gaps: FailureGaps) {
    this.parity = parity;
    this.gaps = gaps;
  }
}

/**
 * Runs tasks as two copies that take turns to write checkpoints and recover from each other's (Wu, Jin, Zhang and Guo
 * 2019; the details of recovery are this project's). The original owns the even marks and the mirror the odd ones.
 * Times count from the original's start.
 *
 * @example
 * const pair = new MirroredPair(overheads, originalGaps, mirrorGaps, totals);
 * const microseconds = pair.run(task, work, interval, marks, 0);
 */
export class MirroredPair {
  protected readonly write: number;
  private readonly restart: number;
  private readonly totals: ExecutionTotals;
  protected readonly original: Copy;
  protected readonly mirror: Copy;
  private work = 0;
  private interval = 0;
  private marks = 0;
  protected now = 0;
  /** The highest mark whose checkpoint is complete. */
  private saved = 0;
  /** How many writes in a row have each raised `saved` by one mark, with no copy starting or loading meanwhile. */
  private writesInTurn = 0;

  constructor(
    { write, restart }: Overheads,
    originalGaps: FailureGaps,
    mirrorGaps: FailureGaps,
    totals: ExecutionTotals,
  ) {
    this.write = write;
    this.restart = restart;
    this.totals = totals;
    this.original = new Copy(0, originalGaps);
    this.mirror = new Copy(1, mirrorGaps);
  }

  /** Returns the time at which either copy reaches the end, and counts the failures and checkpoints of both. */
  run(task: number, work: number, interval: number, marks: number, mirrorStart: number): number {
    const { original, mirror } = this;
    this.work = work;
    this.interval = interval;
    this.marks = marks;
    this.saved = 0;
    this.startCopy(original, task, 0);
    this.startCopy(mirror, task, mirrorStart);
    for (;;) {
      // At one instant, ends of phases come before failures, and then the original before the mirror.
      const ending = mirror.phaseEnd < original.phaseEnd ? mirror : original;
      const failing = mirror.nextFailure < original.nextFailure ? mirror : original;
      if (failing.nextFailure < ending.phaseEnd) this.fail(failing);
      else if (ending.phase === COMPUTING && ending.goal > marks) return ending.phaseEnd;
      else this.endPhase(ending);
    }
  }

  private startCopy(copy: Copy, task: number, start: number): void {
    copy.phase = WAITING;
    copy.phaseEnd = start;
    copy.nextFailure = start + copy.gaps.first(task);
  }

  protected fail(copy: Copy): void {
    this.now = copy.nextFailure;
    this.totals.failures++;
    copy.nextFailure += copy.gaps.next();
    this.load(copy);
  }

  protected endPhase(copy: Copy): void {
    this.now = copy.phaseEnd;
    switch (copy.phase) {
      case COMPUTING:
        if (copy.goal > this.saved) {
          copy.phase = WRITING;
          copy.phaseEnd += this.write;
        } else this.compute(copy, copy.goal);
        break;
      case WRITING:
        this.completeWrite(copy);
        break;
      case LOADING:
        this.writesInTurn = 0;
        this.compute(copy, this.saved);
        break;
      case WAITING:
        this.writesInTurn = 0;
        this.compute(copy, 0);
        this.catchUp(copy);
    }
  }

  /** Heads for the copy's first own mark above `saved`: since `saved` never falls, it would pass the others. */
  private compute(copy: Copy, fromMark: number): void {
    copy.phase = COMPUTING;
    copy.goal = this.saved + ((this.saved & 1) === copy.parity ? 2 : 1);
    copy.phaseEnd = this.now + (this.workAt(copy.goal) - fromMark * this.interval);
  }

  protected load(copy: Copy): void {
    this.writesInTurn = 0;
    copy.phase = LOADING;
    copy.phaseEnd = this.now + this.restart;
  }

  private completeWrite(writer: Copy): void {
    const other = writer === this.original ? this.mirror : this.original;
    this.totals.checkpoints++;
    this.writesInTurn = writer.goal === this.saved + 1 ? this.writesInTurn + 1 : 0;
    this.saved = Math.max(this.saved, writer.goal);
    this.compute(writer, writer.goal);
    this.catchUp(other);
    if (this.writesInTurn >= WRITES_THAT_SHOW_A_PERIOD) this.skipPeriods();
  }

  /** A copy that trails the saved work by more than a load would take drops what it is doing and loads. */
  private catchUp(copy: Copy): void {
    if (copy.phase !== COMPUTING && copy.phase !== WRITING) return;
    const position = this.workAt(copy.goal) - (copy.phase === COMPUTING ? copy.phaseEnd - this.now : 0);
    if (this.saved * this.interval - position > this.restart + TOLERANCE) this.load(copy);
  }

  /**
   * Over the last period, 2φ + δ, each copy has written once and advanced two marks, so both stand where they stood
   * relative to `saved`. The same must then repeat until a failure comes or the marks run out.
   */
  private skipPeriods(): void {
    const { original, mirror } = this;
    const period = 2 * this.interval + this.write;
    const untilFailure = (Math.min(original.nextFailure, mirror.nextFailure) - this.now) / period;
    const untilLastMark = (this.marks - Math.max(original.goal, mirror.goal)) / 2;
    const periods = Math.floor(Math.min(untilFailure, untilLastMark));
    if (periods >= 1) this.skip(periods, period);
  }

  protected skip(periods: number, period: number): void {
    const { original, mirror } = this;
    original.goal += 2 * periods;
    mirror.goal += 2 * periods;
    original.phaseEnd += periods * period;
    mirror.phaseEnd += periods * period;
    this.saved += 2 * periods;
    this.totals.checkpoints += 2 * periods;
  }

  private workAt(mark: number): number {
    return mark > this.marks ? this.work : mark * this.interval;
  }
}
