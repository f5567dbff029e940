import type { Redis } from 'ioredis';
import { CLAIM, type Claim, channelOf, VERDICT } from './protocol.ts';
import type { Signer } from './signer.ts';

/** Lets each shard run once, and knows on which worker. */
export class Grants {
  /** Neither answered nor given up for lost. */
  private readonly awaited = new Set<number>();
  /** By shard, until it is answered or withdrawn. */
  private readonly holders = new Map<number, Claim>();
  private readonly redis: Redis;
  private readonly run: string;
  private readonly signer: Signer;

  constructor(redis: Redis, run: string, signer: Signer) {
    this.redis = redis;
    this.run = run;
    this.signer = signer;
  }

  offer(shard: number): void {
    this.awaited.add(shard);
  }

  /** The awaited shards as they stand, each with its worker if it has one. */
  snapshot(): { shard: number; worker?: string }[] {
    return [...this.awaited].map((shard) => ({ shard, worker: this.holders.get(shard)?.worker }));
  }

  /** Takes a message from the run's channel. A refused job ends, and if its shard is still awaited it is then missed. */
  hear(text: string): void {
    const claim = this.signer.verify(CLAIM, text);
    if (claim?.run !== this.run) return;
    const wanted = this.awaited.has(claim.shard) && !this.holders.has(claim.shard);
    if (wanted) this.holders.set(claim.shard, claim);
    void this.tell(claim, wanted);
  }

  answered(shard: number): void {
    this.awaited.delete(shard);
    this.holders.delete(shard);
  }

  /** Whether the shard was awaited. Its worker, should it be alive after all, goes on. */
  lose(shard: number): boolean {
    return this.awaited.delete(shard);
  }

  async withdraw(shards: readonly number[] = [...this.holders.keys()]): Promise<void> {
    const claims = shards.flatMap((shard) => this.holders.get(shard) ?? []);
    for (const shard of shards) this.answered(shard);
    await Promise.all(claims.map((claim) => this.tell(claim, false)));
  }

  private async tell({ worker, nonce }: Claim, wanted: boolean): Promise<void> {
    // A worker that hears nothing starts nothing.
    await this.redis.publish(channelOf(worker), this.signer.sign(VERDICT, { nonce, wanted })).catch(() => {});
  }
}
