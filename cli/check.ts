import type { Command } from 'commander';
import type { StudyOverrides } from '../coordinator/study/read-study.ts';
import { counted, wholeNumber } from '../support/wording.ts';
import { usableCores } from '../workers/usable-cores.ts';
import { example, withStudyOptions } from './options.ts';
import { duration, EXIT, print, say } from './output.ts';

const MAX_EXPLAINED = 12;

async function check(file: string, options: StudyOverrides & { explain?: boolean }): Promise<void> {
  const { loadStudy, warningsOf } = await import('../coordinator/run/load-study.ts');
  const { PILOT_MS, costOf, distinctPoints, forecastOf, runPilot } = await import('../coordinator/check/pilot.ts');
  const { explanations } = await import('../coordinator/check/explain.ts');
  const loaded = await loadStudy(file, options);
  const { study, scenario, points } = loaded;
  for (const warning of warningsOf(loaded, points)) say(warning);
  print(`${study.name} is a valid study of ${scenario.definition.name}.`);
  const cost = costOf(loaded);
  const distinct = distinctPoints(loaded);
  if (distinct < points.length)
    print(
      `Of its ${counted(points.length, 'point')}, ${wholeNumber(distinct)} must run. The rest differ only in a parameter that their policy lacks.`,
    );
  print(cost.summary(distinct));

  const unstable = points.filter((point) => point.declared.unstable).length;
  if (unstable > 0)
    say(`Warning: the parameters make ${counted(unstable, 'point')} unstable, with no steady state to estimate.`);

  if (options.explain) {
    for (const { point, text } of explanations(loaded, MAX_EXPLAINED))
      print(`\nPoint ${point}\n${text.trimEnd().replace(/^(?=.)/gm, '  ')}`);
    const more = points.length - MAX_EXPLAINED;
    print(more > 0 ? `\n... and ${counted(more, 'more point')}; pick them with --set.\n` : '');
  }

  const pilot = await runPilot(loaded, cost);
  const { timedPoints, failure } = pilot;
  if (failure !== undefined) {
    say(`A trial replication failed: ${failure}`);
    process.exitCode = EXIT.incomplete;
    return;
  }
  for (const remark of pilot.cost.remarks) print(remark);
  if (pilot.cost.kind !== 'exact') {
    const bound = timedPoints === 0 && cost.kind === 'minimum' ? 'at least' : 'about';
    print(`Estimated replications: ${bound} ${wholeNumber(Number(pilot.replications.toPrecision(2)))} in all.`);
  }
  if (timedPoints === 0) {
    print(
      `Estimated time: unknown, since the trial did not end in ${duration(PILOT_MS / 1000)}. The model is slow to prepare or to run, or the machine is busy.`,
    );
    return;
  }
  const threads = usableCores();
  const { seconds, cpuSeconds } = forecastOf(pilot, scenario.metrics.length, threads);
  const [bound, caveat] = pilot.withPreparation ? ['up to', ', with preparation in every replication'] : ['about', ''];
  print(
    `Estimated time: ${bound} ${duration(seconds)} on ${counted(threads, 'thread')}, ${duration(cpuSeconds)} of CPU, ${duration(pilot.cpuSeconds)} of it in the model (timed at ${counted(timedPoints, 'point')}${caveat}).`,
  );
}

export function addCheck(program: Command): void {
  withStudyOptions(program.command('check'))
    .summary('validate a study and estimate its time')
    .description(
      'Validates a study at every point, counts the points, and times a few replications. It writes nothing.',
    )
    .argument('<study>', 'the study file, in YAML or JSON')
    .option('--explain', 'show what the scenario prepares, such as a schedule')
    .addHelpText('after', example('croupier check study.yaml --explain --set policy=fausit'))
    .action(check);
}
