import type { Command } from 'commander';
import { directionOf } from '../analysis/point-names.ts';
import type { MetricInfo } from '../analysis/results/study-description.ts';
import type { LoadedScenario } from '../coordinator/scenario/loaded.ts';
import type { Parameter } from '../coordinator/scenario/parameters.ts';
import { example } from './options.ts';
import { print } from './output.ts';

function item(name: string, facts: readonly (string | false | undefined)[], description?: string): string {
  return `  ${name}  ${facts.filter(Boolean).join('; ')}`.trimEnd() + (description ? `\n      ${description}` : '');
}

function parameterItem({ name, accepts, unit, required, description, default: value }: Parameter): string {
  const fallback =
    value === undefined
      ? required
        ? 'required'
        : 'optional'
      : `default ${typeof value === 'string' ? value : JSON.stringify(value)}`;
  return item(name, [accepts, unit && `unit: ${unit}`, fallback], description);
}

function metricItem(metric: MetricInfo, index: number): string {
  const { name, unit, kind, steadyState, optional, description } = metric;
  return item(
    name,
    [
      index === 0 && 'the headline',
      unit && `unit: ${unit}`,
      directionOf(metric),
      kind,
      steadyState && 'needs a steady state',
      optional && 'optional',
    ],
    description,
  );
}

function heading({ definition }: LoadedScenario): string {
  return definition.description ? `${definition.name}: ${definition.description}` : definition.name;
}

async function scenarios(name: string | undefined): Promise<void> {
  const { builtInScenarios, namedScenario } = await import('../coordinator/scenario/load.ts');
  if (name !== undefined) {
    const scenario = await namedScenario(name, 'scenarios');
    const { parametersOf } = await import('../coordinator/scenario/parameters.ts');
    const { fit } = scenario.definition;
    const fitOptions = fit?.options ? parametersOf(fit.options).map(parameterItem) : [];
    return print(
      [
        heading(scenario),
        '\nParameters',
        ...scenario.parameters.map(parameterItem),
        '\nMetrics',
        ...scenario.metrics.map(metricItem),
        ...(fit ? [`\ncroupier init --from takes ${fit.from}${fit.options ? ', and with --set:' : ''}`] : []),
        ...fitOptions,
      ].join('\n'),
    );
  }
  for (const scenario of await builtInScenarios()) {
    const names = (items: readonly { name: string }[]): string => items.map((each) => each.name).join(', ');
    print(`${heading(scenario)}\n  parameters: ${names(scenario.parameters)}\n  metrics: ${names(scenario.metrics)}\n`);
  }
  print('"croupier scenarios NAME" describes each parameter and metric.');
}

export function addScenarios(program: Command): void {
  program
    .command('scenarios')
    .summary('list the scenarios, or describe one')
    .description('Lists the built-in scenarios, or the parameters and metrics of one.')
    .argument('[name]', 'a built-in scenario, or the path of your own')
    .addHelpText('after', example('croupier scenarios locality'))
    .action(scenarios);
}
