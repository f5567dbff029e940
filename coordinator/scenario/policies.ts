/** The policy files that a study names in the place of a policy's name. */
import * as z from 'zod';
import { InputError } from '../../support/errors.ts';
import { isScenarioFile, pathFrom, shownPath } from '../../support/paths.ts';
import { type OwnPolicy, PointContexts, parameterNamesOf } from '../../workers/models/point-context.ts';
import type { Shard } from '../../workers/shard.ts';
import type { Entry } from '../entries/entry.ts';
import { spelled } from '../entries/spelling.ts';
import type { OwnCode } from './bundler.ts';
import { checkDefinition, importOwn, paramsSchema, readOwnCode, syncFunctionSchema } from './load.ts';
import type { LoadedScenario } from './loaded.ts';
import { type Parameter, parametersOf } from './parameters.ts';

export interface LoadedPolicy extends OwnCode {
  /** The scenario's parameter that it is a value of. */
  readonly parameter: string;
  readonly path: string;
  readonly definition: OwnPolicy;
}

type Code = { readonly scenario: LoadedScenario; readonly policies: readonly LoadedPolicy[] };

const definitionSchema = z.strictObject({
  name: z
    .string()
    .min(1)
    .refine((name) => !isScenarioFile(name), 'must not end like a file'),
  description: z.string().optional(),
  kind: z.string().optional(),
  params: paramsSchema.optional(),
  create: syncFunctionSchema,
});

function refuseClashes(policy: LoadedPolicy, slot: Parameter, { scenario, policies }: Code): void {
  const { name, kind = slot.policyKind } = policy.definition;
  const fail = (message: string): never => {
    throw new InputError(`${shownPath(policy.path)}: ${message}`);
  };
  if (kind !== slot.policyKind)
    fail(`this is a ${kind}, but ${slot.name} in ${scenario.definition.name} takes a ${slot.policyKind}.`);
  if (spelled(name, slot.words) !== undefined)
    fail(`a built-in ${slot.name} is called ${name} too. Give yours another name.`);
  const sameName = policies.find((other) => other.parameter === slot.name && other.definition.name === name);
  if (sameName !== undefined) fail(`${shownPath(sameName.path)} is called ${name} too. Give one of them another name.`);
  const taken = scenario.parameters.map((parameter) => parameter.name);
  const clash = parameterNamesOf(policy.definition).find((own) => spelled(own, taken) !== undefined);
  if (clash !== undefined)
    fail(`${scenario.definition.name} has a parameter ${clash} already. Give the policy's another name.`);
}

/** `set` holds the command line's values, whose paths start from the current folder. */
export async function loadPolicies(
  scenario: LoadedScenario,
  maps: readonly Entry[],
  set: Entry,
  folder: string,
): Promise<LoadedPolicy[]> {
  const policies: LoadedPolicy[] = [];
  for (const slot of scenario.parameters.filter(({ policyKind }) => policyKind !== undefined)) {
    for (const map of [...maps, set]) {
      // The map's other keys cannot be checked yet, as some may belong to a policy.
      const values = map.under(slot.name).flatMap((entry) => entry.items());
      for (const entry of values.filter(({ value }) => isScenarioFile(String(value)))) {
        const path = pathFrom(map === set ? process.cwd() : folder, String(entry.value));
        if (policies.some((known) => known.path === path && known.parameter === slot.name)) continue;
        const code = await readOwnCode(entry, slot.name, path, folder);
        const place = shownPath(path);
        const definition = await importOwn<OwnPolicy>(code, place);
        if (typeof definition !== 'object' || 'seededStreams' in definition)
          throw new InputError(`${place}: it exports no policy. Write "export default definePolicy({ ... })".`);
        checkDefinition(definitionSchema, definition, `${place}: definePolicy`);
        const policy = { ...code, parameter: slot.name, path, definition };
        refuseClashes(policy, slot, { scenario, policies });
        policies.push(policy);
      }
    }
  }
  return policies;
}

/** The scenario as a study sees it: with the policies among its choices, and their parameters among its own. */
export function withPolicies(scenario: LoadedScenario, policies: readonly LoadedPolicy[]): LoadedScenario {
  const ours = scenario.parameters.map((parameter) => {
    const own = policies.filter((policy) => policy.parameter === parameter.name);
    return { ...parameter, words: [...parameter.words, ...own.map(({ definition }) => definition.name)] };
  });
  const theirs = policies.flatMap(({ definition: { params } }) => (params ? parametersOf(params) : []));
  // Policies may share a parameter, and then a sweep moves it for all of them.
  const distinct = theirs.filter(({ name }, at) => theirs.findIndex((other) => other.name === name) === at);
  return { ...scenario, parameters: [...ours, ...distinct] };
}

export const bundlesOf = ({ scenario, policies }: Code): Pick<Shard, 'code' | 'policies'> => ({
  code: scenario.bundle.hash,
  policies: Object.fromEntries(policies.map(({ identity, bundle }) => [identity, bundle.hash])),
});

export const contextsOf = ({ scenario, policies }: Code): PointContexts =>
  new PointContexts(scenario.definition, new Map(policies.map(({ identity, definition }) => [identity, definition])));
