import type { Command } from 'commander';
import { aligned } from '../analysis/report/text.ts';
import { wholeNumber } from '../support/wording.ts';
import type { StudyEntry, WorkerEntry } from '../workers/redis/registry.ts';
import { chosenRedis, example, type RedisChoice, withRedisChoice } from './options.ts';
import { duration, print } from './output.ts';

/** A table of text, with the columns named in `numeric` aligned to the right. Each row has its cells by column. */
function table(rows: readonly Record<string, string>[], numeric: readonly string[]): string {
  const header = Object.keys(rows[0]).map((text) => ({ text, numeric: numeric.includes(text) }));
  return aligned({ header, rows: rows.map(Object.values) });
}

function studiesTable(studies: readonly StudyEntry[], workersFor: (study: StudyEntry) => number): string {
  if (studies.length === 0) return 'No study is running.';
  const rows = studies.map((study) => ({
    run: study.id,
    study: study.name,
    scenario: study.scenario,
    directory: study.directory,
    coordinator: `${study.host}, process ${study.pid}`,
    replications: `${wholeNumber(study.done)} of ${wholeNumber(study.total)}`,
    failed: wholeNumber(study.failed),
    left: study.remainingSeconds === undefined ? '' : duration(study.remainingSeconds),
    workers: wholeNumber(workersFor(study)),
  }));
  return table(rows, ['replications', 'failed', 'left', 'workers']);
}

function workersTable(workers: readonly WorkerEntry[]): string {
  if (workers.length === 0) return 'No worker is connected.';
  const rows = workers.map(({ host, pid, threads, busy, version, build, fingerprint }) => ({
    worker: `${host}, process ${pid}`,
    threads: String(threads),
    busy: String(busy),
    build: `${version} ${build}`,
    'secret id': fingerprint,
  }));
  return table(rows, ['threads', 'busy']);
}

async function status(choice: RedisChoice): Promise<void> {
  const { readStatus } = await import('../workers/redis/status-and-cancel.ts');
  const { whyNotComputing } = await import('../workers/redis/registry.ts');
  const { studies, workers } = await readStatus(await chosenRedis(choice, 'status'));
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
