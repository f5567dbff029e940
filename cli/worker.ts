import { availableParallelism } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../workers/errors.ts';
import { interruption } from './interrupt.ts';
import { example, redisOption, threadCount } from './options.ts';
import { say } from './output.ts';

interface WorkerOptions {
  readonly redis?: string;
  readonly threads?: number;
  readonly idleExit?: number;
  readonly asChild?: boolean;
}

function seconds(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds above 0.');
}

function endOfInput(): AbortSignal {
  const controller = new AbortController();
  process.stdin.on('close', () => controller.abort()).resume();
  return controller.signal;
}

async function worker({ redis, threads, idleExit, asChild }: WorkerOptions): Promise<void> {
  if (!redis) throw new InputError('A worker needs a Redis. Give --redis URL, or set CROUPIER_REDIS_URL.');
  const signal = asChild ? AbortSignal.any([interruption(), endOfInput()]) : interruption();
  const [{ parseRedisUrl }, { serve }] = await Promise.all([
    import('../workers/redis/address.ts'),
    import('../workers/redis/serve.ts'),
  ]);
  await serve({
    address: parseRedisUrl(redis),
    threads: threads ?? availableParallelism(),
    idleExitSeconds: idleExit,
    signal,
    // The coordinator that started this worker tells the user about Redis itself.
    say: asChild ? () => {} : say,
  });
}

export function addWorker(program: Command): void {
  program
    .command('worker')
    .summary('compute for every study on a Redis')
    .description(
      'Runs the shards of every study on a Redis, until it is stopped. It needs no disk in common with them.',
    )
    .addOption(redisOption('the Redis to serve'))
    .option('--threads <n>', 'shards to run at once (default: one per core)', threadCount)
    .option('--idle-exit <seconds>', 'exit after this long without work', seconds)
    .addOption(new Option('--as-child', 'stay quiet, and exit when standard input closes').hideHelp())
    .addHelpText('after', example('croupier worker --redis redis://head-node:6379 --threads 8'))
    .action(worker);
}
