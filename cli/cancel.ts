import type { Command } from 'commander';
import { chosenRedis, example, type RedisChoice, withRedisChoice } from './options.ts';
import { print } from './output.ts';

async function cancel(run: string, choice: RedisChoice): Promise<void> {
  const { cancelRun } = await import('../workers/redis/status-and-cancel.ts');
  const { name, id } = await cancelRun(await chosenRedis(choice, 'cancel'), run);
  print(`Cancelled ${name} (${id}). What had finished is stored, and its run command goes on from there.`);
}

export function addCancel(program: Command): void {
  withRedisChoice(program.command('cancel'))
    .summary('stop one study on a Redis')
    .description('Stops one study and frees its workers. Its coordinator keeps what has finished, and exits with 3.')
    .argument('<run-id>', 'the id that "croupier status" shows')
    .addHelpText('after', example('croupier cancel 3f9a0c27d1e4b865 --redis redis://head-node:6379'))
    .action(cancel);
}
