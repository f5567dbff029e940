import type { Command } from 'commander';
import type { InitOptions } from '../coordinator/init/starter.ts';
import { assignment, example } from './options.ts';
import { print, say } from './output.ts';

async function init(name: string, options: InitOptions): Promise<void> {
  const { startStudy } = await import('../coordinator/init/starter.ts');
  print(await startStudy(name, options, say));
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
