/**
 * What the attempts of a stage, or of a whole run, have used. Megabytes ignore the noise factor, and seconds do not.
 *
 * @example const { networkMb, wastedSeconds } = simulation.run().usage;
 */
export class Usage {
  attempts = 0;
  backups = 0;
  /** More than the tasks if lost output was made again. */
  successes = 0;
  /** Slot time of the successful attempts, start-up included. */
  successSeconds = 0;
  /** Slot time of attempts that were killed or died, and of those whose lost output was made again. */
  wastedSeconds = 0;
  /** These three count every attempt, as far as it got. */
  cpuSeconds = 0;
  networkMb = 0;
  diskMb = 0;
  /** These three count successful attempts. `fetchedMb` is blocks and inputs, local or not. */
  fetchedMb = 0;
  blockReads = 0;
  localReads = 0;

  get meanAttemptSeconds(): number {
    return this.successSeconds / this.successes;
  }

  add(other: Usage): void {
    this.attempts += other.attempts;
    this.backups += other.backups;
    this.successes += other.successes;
    this.successSeconds += other.successSeconds;
    this.wastedSeconds += other.wastedSeconds;
    this.cpuSeconds += other.cpuSeconds;
    this.networkMb += other.networkMb;
    this.diskMb += other.diskMb;
    this.fetchedMb += other.fetchedMb;
    this.blockReads += other.blockReads;
    this.localReads += other.localReads;
  }
}
