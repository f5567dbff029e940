import { type Command, Option } from 'commander';
import type { GateFormat } from '../analysis/report/gate-report.ts';
import type { CompareOptions } from '../coordinator/compare-runs.ts';
import { pageName, reservePage, share, withThresholds } from './change-options.ts';
import { example } from './options.ts';
import { print, say } from './output.ts';

const FORMATS: GateFormat[] = ['text', 'json', 'markdown', 'junit'];

type Options = CompareOptions & { readonly format: GateFormat; readonly page?: string };

async function compare(baseline: string, candidate: string, options: Options): Promise<void> {
  const { compareRuns } = await import('../coordinator/compare-runs.ts');
  const { formatGate, gatePage } = await import('../analysis/report/gate-report.ts');
  const { folderNamer } = await import('../coordinator/run/screen.ts');
  const savePage = options.page === undefined ? undefined : await reservePage(options.page, 'comparison');
  const result = await compareRuns(baseline, candidate, { ...options, shared: true });
  print(formatGate(result, options.format, options.allowInconclusive));
  const nameOf = folderNamer([baseline, candidate]);
  await savePage?.(gatePage(result, `${nameOf(candidate)} against ${nameOf(baseline)}`));
  const undecided = result.rows.some((row) => row.verdict === 'inconclusive' && !row.unfinished);
  if (result.status === 3 && undecided && !options.allowInconclusive)
    say('Run both studies with more replications, raise --threshold, or pass such rows with --allow-inconclusive.');
  process.exitCode = result.status;
}

export function addCompare(program: Command): void {
  withThresholds(program.command('compare'))
    .summary('the regression gate: one run against another')
    .description(
      'Tests every metric at every point of a candidate against a baseline. The exit status is 0 if nothing is worse, 1 if something has regressed or vanished, and 3 if that cannot be decided.',
    )
    .argument('<baseline>', 'a run directory, or a folder of them')
    .argument('<candidate>', 'the same')
    .option('--allow-inconclusive', 'pass although some rows have too few replications to decide')
    .option('--timing', 'also judge the CPU time of a replication')
    .option('--timing-threshold <share>', 'how much that may grow (default: 0.3)', share)
    .addOption(new Option('--format <name>', 'what to print').choices(FORMATS).default('text'))
    .option('--page <file>', 'also write a page that plots the changes', pageName)
    .addHelpText(
      'after',
      example('croupier compare runs/baseline runs/tonight --threshold 1% --threshold p99=5% --format markdown'),
    )
    .action(compare);
}
