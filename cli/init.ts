import type { Command } from 'commander';
import { example } from './options.ts';
import { print } from './output.ts';

async function init(name: string): Promise<void> {
  const [{ namedScenario }, { starterStudy }] = await Promise.all([
    import('./named-scenario.ts'),
    import('../coordinator/study/starter.ts'),
  ]);
  const scenario = await namedScenario(name, 'init');
  print(starterStudy(scenario.builtIn ? scenario.definition.name : name, scenario));
}

export function addInit(program: Command): void {
  program
    .command('init')
    .summary('print a study to start from')
    .description('Prints a commented study of a scenario that runs as it stands.')
    .argument('<name>', 'a built-in scenario, or the path of your own')
    .addHelpText('after', example('croupier init locality > study.yaml'))
    .action(init);
}
