/** The executors of a Spark application come and go. The traced cluster is the one that had the most cores. */
export class Executors {
  private readonly live = new Map<string, { readonly host: string; readonly cores: number }>();
  private readonly coresByHost = new Map<string, number>();
  private cores = 0;
  private minCoresInUse = Infinity;
  peak = { hosts: 0, cores: 0 };

  add(id: string, host: string, cores: number): void {
    this.remove(id);
    this.live.set(id, { host, cores });
    this.change(host, cores);
    if (this.cores > this.peak.cores) this.peak = { hosts: this.coresByHost.size, cores: this.cores };
  }

  remove(id: string): void {
    const executor = this.live.get(id);
    if (executor !== undefined) this.change(executor.host, -executor.cores);
    this.live.delete(id);
  }

  noteStageEnd(): void {
    this.minCoresInUse = Math.min(this.minCoresInUse, this.cores);
  }

  /** The fewest cores at the end of any stage, as a share of the most. */
  get smallestShare(): number {
    return this.minCoresInUse / this.peak.cores;
  }

  private change(host: string, cores: number): void {
    const onHost = (this.coresByHost.get(host) ?? 0) + cores;
    if (onHost > 0) this.coresByHost.set(host, onHost);
    else this.coresByHost.delete(host);
    this.cores += cores;
  }
}
