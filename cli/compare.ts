import { type Command, Option } from 'commander';
import type { GateResult } from '../analysis/gate/row.ts';
import type { CompareOptions } from '../coordinator/compare-runs.ts';
import { pageName, reservePage, share, withThresholds } from './change-options.ts';
import { example } from './options.ts';
import { print, say } from './output.ts';

const FORMATS = ['text', 'json', 'markdown', 'junit'] as const;

interface Options extends CompareOptions {
  readonly format: (typeof FORMATS)[number];
  readonly page?: string;
}

async function formatted(result: GateResult, { format, allowInconclusive = false }: Options): Promise<string> {
  if (format === 'json' || format === 'junit') {
    const { jsonOf, junitOf } = await import('../analysis/report/gate-formats.ts');
    return format === 'json' ? jsonOf(result) : junitOf(result, allowInconclusive);
  }
  const [{ gateSummary }, { renderMarkdown, renderText }] = await Promise.all([
    import('../analysis/report/gate-report.ts'),
    import('../analysis/report/text.ts'),
  ]);
  const summary = gateSummary(result, format);
  if (format === 'markdown') return renderMarkdown(summary);
  return [...summary.notes.map(({ text }) => text), renderText(summary)].join('\n');
}

async function compare(baseline: string, candidate: string, options: Options): Promise<void> {
  const [{ compareRuns }, { gatePage }, { folderNamer, sharedGateResult }] = await Promise.all([
    import('../coordinator/compare-runs.ts'),
    import('../analysis/report/gate-report.ts'),
    import('../coordinator/run/screen.ts'),
  ]);
  const savePage = options.page === undefined ? undefined : await reservePage(options.page, 'comparison');
  const result = await sharedGateResult(await compareRuns(baseline, candidate, options), [baseline, candidate]);
  print(await formatted(result, options));
  const nameOf = folderNamer([baseline, candidate]);
  await savePage?.(gatePage(result, `${nameOf(candidate)} against ${nameOf(baseline)}`));
  if (
    result.status === 3 &&
    !options.allowInconclusive &&
    result.rows.some((row) => row.verdict === 'inconclusive' && !row.unfinished)
  )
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
