import { type Command, Option } from 'commander';
import { shownCell } from '../analysis/results/point-names.ts';
import type { ThresholdOptions } from '../coordinator/results/thresholds.ts';
import { counted, listed } from '../support/wording.ts';
import { example } from './options.ts';
import { aligned, print } from './output.ts';
import { pageName, reservePage } from './page.ts';
import { withThresholds } from './thresholds.ts';

const MOST_ROWS = 50;

async function history(folders: string[], options: ThresholdOptions & { format: string; page: string }): Promise<void> {
  const [{ readHistory }, { changesDigest, historyJson }, { historyPage }, { folderNamer }] = await Promise.all([
    import('../coordinator/read-history.ts'),
    import('../analysis/report/history-digest.ts'),
    import('../analysis/report/history-report.ts'),
    import('../coordinator/results/screen.ts'),
  ]);
  const savePage = await reservePage(options.page, 'history');
  const nameOf = folderNamer(folders);
  const histories = (await readHistory(folders, options)).map((each) => ({
    ...each,
    runs: each.runs.map(({ directory, origin, ...run }) => ({
      ...run,
      directory: nameOf(directory),
      origin: { ...origin, label: origin.label && shownCell(origin.label) },
    })),
  }));
  const digest = changesDigest(histories, MOST_ROWS);
  const runs = listed(histories.map(({ study, runs }) => `${counted(runs.length, 'run')} of ${study}`));
  if (options.format === 'json') print(historyJson(histories));
  else if (digest.rows.length === 0) print(`No change point in ${runs}.`);
  else print(`${aligned(digest)}\n${counted(digest.rows.length + digest.more, 'change point')} in ${runs}.`);
  await savePage((render) => historyPage(histories, render));
}

export function addHistory(program: Command): void {
  withThresholds(program.command('history'))
    .summary('trends and change points over many runs')
    .description('Plots each metric over the runs of each study, in order of their dates, and lists where it changed.')
    .argument('<dirs...>', 'run directories, or folders that hold them')
    .addOption(new Option('--format <name>', 'what to print').choices(['text', 'json']).default('text'))
    .option('--page <file>', 'the page to write', pageName, 'history.html')
    .addHelpText('after', example('croupier history nights/*'))
    .action(history);
}
