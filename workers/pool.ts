import { pathToFileURL } from 'node:url';
import { Piscina } from 'piscina';
import { builtFile } from './installation.ts';
import { Recent } from './recent.ts';
import { contentsOf, type Shard, type ShardResult } from './shard.ts';
import type { ThreadTask } from './thread.ts';

const CONTENTS_KEPT = 64;

function inSharedMemory(text: string): Uint8Array {
  const bytes = new Uint8Array(new SharedArrayBuffer(Buffer.byteLength(text)));
  new TextEncoder().encodeInto(text, bytes);
  return bytes;
}

/** Threads that run shards. */
export class ShardPool {
  private readonly threads: Piscina<ThreadTask, ShardResult>;
  private readonly contents = new Recent<Uint8Array>(CONTENTS_KEPT);

  /** `onStrayError` hears of what a model throws between replications, from a timer for example. */
  constructor(threads: number, onStrayError: (error: Error) => void) {
    this.threads = new Piscina({
      filename: pathToFileURL(builtFile('thread.js')).href,
      minThreads: threads,
      maxThreads: threads,
      // With atomics, an idle thread blocks, which holds back what a model has printed.
      atomics: 'disabled',
      recordTiming: false,
    });
    this.threads.on('error', onStrayError);
  }

  /** `fetchText` is asked only for the bundles and inputs that the pool does not hold. */
  async run(shard: Shard, fetchText: (hash: string) => string | Promise<string>): Promise<ShardResult> {
    const contents: Record<string, Uint8Array> = {};
    for (const hash of contentsOf(shard)) {
      const bytes = this.contents.peek(hash) ?? inSharedMemory(await fetchText(hash));
      contents[hash] = this.contents.obtain(hash, () => bytes);
    }
    return this.threads.run({ shard, contents });
  }

  /** Ends the threads at once, even in the middle of a replication. */
  destroy(): Promise<void> {
    return this.threads.destroy();
  }
}
