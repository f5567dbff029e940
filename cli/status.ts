import type { Command } from 'commander';
import { aligned } from '../analysis/report/text.ts';
import { readTimeouts } from '../support/timeouts.ts';
import { wholeNumber } from '../support/wording.ts';
import type { StudyEntry, WorkerEntry } from '../workers/redis/registry.ts';
import { chosenRedis, example, type RedisChoice, withRedisChoice } from './options.ts';
import { duration, print } from './output.ts';

const TEXT = false;
const NUMBER = true;

function table(columns: Record<string, boolean>, rows: string[][]): string {
  return aligned({ header: Object.entries(columns).map(([text, numeric]) => ({ text, numeric })), rows });
}

function studiesTable(studies: readonly StudyEntry[], workersFor: (study: StudyEntry) => number): string {
  if (studies.length === 0) return 'No study is running.';
  return table(
    {
      run: TEXT,
      study: TEXT,
      scenario: TEXT,
      directory: TEXT,
      coordinator: TEXT,
      replications: NUMBER,
      failed: NUMBER,
      left: NUMBER,
      workers: NUMBER,
    },
    studies.map((study) => [
      study.id,
      study.name,
      study.scenario,
      study.directory,
      `${study.host}, process ${study.pid}`,
      `${wholeNumber(study.done)} of ${wholeNumber(study.total)}`,
      wholeNumber(study.failed),
      study.remainingSeconds === undefined ? '' : duration(study.remainingSeconds),
      wholeNumber(workersFor(study)),
    ]),
  );
}

function workersTable(workers: readonly WorkerEntry[]): string {
  if (workers.length === 0) return 'No worker is connected.';
  return table(
    { worker: TEXT, threads: NUMBER, busy: NUMBER, build: TEXT, 'secret id': TEXT },
    workers.map(({ host, pid, threads, busy, version, build, fingerprint }) => [
      `${host}, process ${pid}`,
      String(threads),
      String(busy),
      `${version} ${build}`,
      fingerprint,
    ]),
  );
}

async function status(choice: RedisChoice): Promise<void> {
  const [{ readStatus }, { whyNotComputing }] = await Promise.all([
    import('../workers/redis/status-and-cancel.ts'),
    import('../workers/redis/registry.ts'),
  ]);
  const { studies, workers } = await readStatus(await chosenRedis(choice, 'status'), readTimeouts());
  studies.sort((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
  workers.sort((a, b) => a.host.localeCompare(b.host, 'en', { numeric: true }) || a.pid - b.pid);
  print(studiesTable(studies, (study) => workers.filter((worker) => !whyNotComputing(worker, study)).length));
  print(`\n${workersTable(workers)}`);
  for (const study of studies) {
    const reasons = workers.flatMap((worker) => {
      const why = whyNotComputing(worker, study);
      return why === undefined ? [] : `The worker on ${worker.host} does not compute for it: ${why}`;
    });
    const remarks = [...study.slow, ...new Set(reasons)];
    if (remarks.length > 0) print([`\n${study.name} (${study.id})`, ...remarks].join('\n  '));
  }
}

export function addStatus(program: Command): void {
  withRedisChoice(program.command('status'))
    .summary('show the studies and workers on a Redis')
    .description('Lists the running studies, their progress and the workers, and names unusually long replications.')
    .addHelpText('after', example('croupier status --redis redis://head-node:6379'))
    .action(status);
}
