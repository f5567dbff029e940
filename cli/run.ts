import type { Command } from 'commander';
import type { RunOptions } from '../coordinator/run-study.ts';
import { IncompleteError } from '../workers/errors.ts';
import { EXIT } from './exit-status.ts';
import { interruption } from './interrupt.ts';
import { example, redisOption, threadCount, withStudyOptions } from './options.ts';

const RESUME = 'All that finished is stored, and the same command goes on from there.';

async function run(study: string, options: RunOptions, command: Command): Promise<void> {
  const signal = interruption();
  const [{ runStudy }, { ProgressDisplay }, { printResults }] = await Promise.all([
    import('../coordinator/run-study.ts'),
    import('./progress.ts'),
    import('./results.ts'),
  ]);
  // Asking for threads here outranks a Redis that only the environment names.
  const inherited = command.getOptionValueSource('redis') === 'env';
  const ignoreRedis =
    inherited && (options.redis === '' || (options.threads !== undefined && options.workers === undefined));
  const display = new ProgressDisplay();
  let begun = false;
  try {
    const finished = await runStudy(study, {
      ...options,
      redis: ignoreRedis ? undefined : options.redis,
      signal,
      onMessage: (message) => display.say(message),
      onProgress: (progress) => {
        begun = true;
        display.update(progress);
      },
    });
    printResults(finished);
    if (!finished.complete) process.exitCode ??= EXIT.incomplete;
  } catch (error) {
    if (signal.aborted) return display.say(`Interrupted. ${RESUME}`);
    throw begun && error instanceof IncompleteError ? new IncompleteError(`${error.message}\n${RESUME}`) : error;
  } finally {
    display.stop();
  }
}

export function addRun(program: Command): void {
  withStudyOptions(program.command('run'))
    .summary('run, resume or extend a study')
    .description('Runs a study, prints a table and writes the report. Run again, it computes only what is missing.')
    .option('--out <dir>', 'the run directory (default: runs/<study name>)')
    .option(
      '--threads <n>',
      'threads in this process, or in each of --workers (default: one per core in all)',
      threadCount,
    )
    .option(
      '--workers <n>',
      'start this many worker processes, and a private Redis unless --redis is given',
      threadCount,
    )
    .addOption(redisOption('hand the work to "croupier worker" processes through this Redis'))
    .addHelpText(
      'after',
      example('croupier run study.yaml', 'croupier run study.yaml --set load=0.8 --replications 100 --workers 2'),
    )
    .action(run);
}
