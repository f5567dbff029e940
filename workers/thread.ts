/** The task file of every piscina thread. */
import type { Scenario } from '../scenarios/kernel/index.ts';
import { importBundle } from './bundle.ts';
import type { Shard, ShardResult } from './shard.ts';
import { ShardRunner } from './shard-runner.ts';

export interface ThreadTask {
  readonly shard: Shard;
  /** The bundle and inputs by hash, in shared memory, so that handing them over copies nothing. */
  readonly contents: Readonly<Record<string, Uint8Array>>;
}

// Standard output is for results, so whatever a model prints goes to standard error.
process.stdout.write = process.stderr.write.bind(process.stderr);

const runners = new Map<string, ShardRunner>();

export default async function runTask({ shard, contents }: ThreadTask): Promise<ShardResult> {
  const textOf = (hash: string): string => new TextDecoder().decode(contents[hash]);
  let runner = runners.get(shard.code);
  if (runner === undefined) {
    runner = new ShardRunner((await importBundle(textOf(shard.code))) as Scenario);
    runners.set(shard.code, runner);
  }
  return runner.run(shard, textOf);
}
