import type { Command } from 'commander';
import { isScenarioFile } from '../support/paths.ts';
import { assignment, example } from './options.ts';
import { print, say } from './output.ts';

interface InitOptions {
  readonly types?: boolean;
  readonly from?: readonly string[];
  readonly set?: Record<string, unknown>;
}

async function init(name: string, { types, from, set }: InitOptions): Promise<void> {
  const { namedScenario } = await import('../coordinator/scenario/load.ts');
  const { startPythonModel, writeScenarioIfMissing, writeTsconfigIfNeeded, starterStudy } = await import(
    '../coordinator/init/starter.ts'
  );
  if (/\.py$/i.test(name)) return print(await startPythonModel(name, say));
  if (isScenarioFile(name)) await writeScenarioIfMissing(name, say);
  const scenario = await namedScenario(name, 'init');
  if (types) await writeTsconfigIfNeeded(name, say);
  const starter =
    from || set
      ? await (await import('../coordinator/init/fit.ts')).fitStudy(scenario, from ?? [], set ?? {}, say)
      : scenario.definition.starter;
  print(starterStudy(scenario.builtIn ? scenario.definition.name : name, scenario, starter));
}

export function addInit(program: Command): void {
  program
    .command('init')
    .summary('print a study to start from')
    .description(
      'Prints a commented study of a scenario that runs as it stands. Given a .ts, .js or .py file that does not exist, it first writes a model there to start from.',
    )
    .argument('<name>', 'a built-in scenario, or the path of your own')
    .option('--from <files...>', 'fit the study to your records, where the scenario can')
    .option(
      '--set <name=value>',
      'an option of that fit, as "croupier scenarios NAME" lists them (repeatable)',
      assignment,
    )
    .option('--types', "also write a tsconfig.json that gives an editor Croupier's types, if none would find them")
    .addHelpText('after', example('croupier init locality > study.yaml', 'croupier init model.ts > study.yaml'))
    .action(init);
}
