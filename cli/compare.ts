import { join } from 'node:path';
import { type Command, Option } from 'commander';
import type { GateResult } from '../analysis/gate/row.ts';
import type { CompareOptions } from '../coordinator/compare-runs.ts';
import { counted } from '../support/wording.ts';
import { example } from './options.ts';
import { aligned, print, say } from './output.ts';
import { pageName, reservePage } from './page.ts';
import { share, withThresholds } from './thresholds.ts';

const FORMATS = ['text', 'json', 'markdown', 'junit'] as const;
const MOST_ROWS = 50;

interface Options extends CompareOptions {
  readonly format: (typeof FORMATS)[number];
  readonly page?: string;
}

async function textOf(result: GateResult, { format, allowInconclusive = false }: Options): Promise<string> {
  if (format !== 'text') {
    const { jsonOf, junitOf, markdownOf } = await import('../analysis/report/gate-formats.ts');
    return format === 'junit' ? junitOf(result, allowInconclusive) : (format === 'json' ? jsonOf : markdownOf)(result);
  }
  const { gateDigest, headlineOf } = await import('../analysis/report/gate-digest.ts');
  const digest = gateDigest(result, MOST_ROWS);
  const more = digest.more > 0 && `... and ${counted(digest.more, 'milder row')}; --format json has them all.`;
  return [...result.notes, digest.rows.length > 0 && aligned(digest), more, headlineOf(result)]
    .filter(Boolean)
    .join('\n');
}

/** Every format is made to be posted, so the notes lose what they say of this machine. */
async function sharedNotes(notes: readonly string[], folders: readonly string[]): Promise<string[]> {
  const [{ requireRunsIn }, { readManifest }, { folderNamer, screenOf }] = await Promise.all([
    import('../coordinator/store/find-runs.ts'),
    import('../coordinator/store/manifest.ts'),
    import('../coordinator/results/screen.ts'),
  ]);
  const directories = folders.flatMap((folder) => requireRunsIn(folder, 1).map((name) => join(folder, name)));
  const runs = directories.map(async (directory) => ({ directory, manifest: await readManifest(directory) }));
  const [screen, nameOf] = [screenOf(await Promise.all(runs)), folderNamer(folders)];
  return notes.map((note) => {
    const subject = directories.find((directory) => note.startsWith(`${directory} `)) ?? '';
    return nameOf(subject) + screen(note.slice(subject.length));
  });
}

async function compare(baseline: string, candidate: string, options: Options): Promise<void> {
  const { compareRuns } = await import('../coordinator/compare-runs.ts');
  const savePage = options.page === undefined ? undefined : await reservePage(options.page, 'comparison');
  const found = await compareRuns(baseline, candidate, options);
  const result = { ...found, notes: await sharedNotes(found.notes, [baseline, candidate]) };
  print(await textOf(result, options));
  if (savePage !== undefined) {
    const { gatePage } = await import('../analysis/report/gate-report.ts');
    const nameOf = (await import('../coordinator/results/screen.ts')).folderNamer([baseline, candidate]);
    await savePage((render) => gatePage(result, `${nameOf(candidate)} against ${nameOf(baseline)}`, render));
  }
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
