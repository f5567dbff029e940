import { fail, shortened } from './errors.ts';

/** The names of all the optimisation rules that a planner can have. */
export const RULES = [
  'predicate-pushdown',
  'column-pruning',
  'partition-pruning',
  'join-merge',
  'map-join',
  'map-aggregation',
  'pipelining',
  'partition-reuse',
  'eager-aggregation',
  'aggregation-tree',
  'dynamic-repartition',
  'join-reorder',
  'auto-broadcast',
] as const;

/** The name of an optimisation rule. */
export type Rule = (typeof RULES)[number];

export const COMMON_RULES: readonly Rule[] = ['predicate-pushdown', 'column-pruning', 'partition-pruning'];

const normalised = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

/** The rules in a list such as `pipelining, map-join`. The word `none` names no rule. */
export function parseRules(list: string): Rule[] {
  const names = list.split(/[\s,]+/).filter((name) => name !== '' && normalised(name) !== 'none');
  return names.map(
    (name) =>
      RULES.find((rule) => normalised(rule) === normalised(name)) ??
      fail(`unknown rule "${shortened(name)}". Choose from: ${RULES.join(', ')}`),
  );
}
