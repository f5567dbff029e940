/** From a point's parameters to its chosen plan. Points that differ only in noise and failures share it. */

import { clusterOf } from '../engines/cluster/index.ts';
import type { PrepareContext } from '../kernel/index.ts';
import { bundledCatalog } from './bundled/catalog.ts';
import { BUNDLED_QUERIES } from './bundled/queries.ts';
import { LIMITS } from './limits.ts';
import { bind } from './logical/bind.ts';
import { pushDown } from './logical/push-down.ts';
import { NO_ERROR, Sizes } from './logical/sizes.ts';
import { type Conjunct, type Node, nodesOf, type Query } from './logical/tree.ts';
import type { QueryParameters } from './parameters.ts';
import type { PhysicalPlan } from './physical/compiler.ts';
import { PLAN_PARAMETERS, type Setting } from './physical/setting.ts';
import { planners } from './planners/index.ts';
import type { Choice, Planner } from './planners/planner.ts';
import { parseRules, type Rule } from './rules.ts';
import { parse } from './sql/parse.ts';

type Context = PrepareContext<QueryParameters>;

const QUERY_PARAMETERS = ['query', 'sql', 'sqlFile', 'catalogFile', 'scaleFactor'] as const;
const MACHINE_PARAMETERS = [
  'cluster',
  'nodeTypesFile',
  'replicas',
  'taskStartup',
  'cpuDegradation',
  'diskDegradation',
  'netDegradation',
] as const;

export interface BoundQuery {
  readonly written: Query;
  /** With every conjunct at its lowest point. */
  readonly pushedDown: Node;
  readonly estimates: Sizes;
}

export interface Planned extends Omit<Choice, 'root'> {
  readonly planner: Planner;
  readonly setting: Setting;
  readonly pushedDown: Node;
  readonly query: Query;
}

export const boundQueryOf = ({ shared }: Context): BoundQuery =>
  shared('query', QUERY_PARAMETERS, ({ query, sql, sqlFile, catalogFile, scaleFactor }) => {
    const select = parse(sql === '' ? (sqlFile ?? BUNDLED_QUERIES[query]) : sql);
    const written = bind(select, catalogFile ?? bundledCatalog(), scaleFactor);
    const pushedDown = pushDown(written.root, () => true);
    return { written, pushedDown, estimates: new Sizes(pushedDown, NO_ERROR) };
  });

/** Without `predicate-pushdown`, only the equalities move, since they are the keys of the joins. */
function withKeysAlone({ written, pushedDown }: BoundQuery): Node {
  const keys = new Set(
    nodesOf(pushedDown).flatMap((node) =>
      node.kind === 'join' ? node.equalities.map(({ conjunct }) => conjunct) : [],
    ),
  );
  return pushDown(written.root, (conjunct: Conjunct) => keys.has(conjunct));
}

const placesOf = (root: Node): string =>
  JSON.stringify(nodesOf(root).map(({ filter }) => filter.map(({ rank }) => rank)));

export function plannedOf(context: Context): Planned {
  const bound = boundQueryOf(context);
  const { pushedDown, estimates } = bound;
  const { output } = bound.written;
  const by = [...QUERY_PARAMETERS, ...PLAN_PARAMETERS, ...MACHINE_PARAMETERS, 'planner', 'disabledRules'] as const;
  return context.shared('plan', by, (params) => {
    const planner = planners[params.planner];
    const disabled = parseRules(params.disabledRules);
    const rules = new Set(planner.rules.filter((rule) => !disabled.includes(rule)));
    const setting: Setting = { params, rules, estimates, cluster: clusterOf(context.params) };
    const unpushed = withKeysAlone(bound);
    const start = rules.has('predicate-pushdown') ? pushedDown : unpushed;
    const { root, fired, warnings } = planner.choose({ root: start, output }, setting);
    const pushed: Rule[] = placesOf(start) === placesOf(unpushed) ? [] : ['predicate-pushdown'];
    return { planner, setting, pushedDown, query: { root, output }, fired: [...pushed, ...fired], warnings };
  });
}

/** The stages that the plan has if `sizes` are true. */
export const compiled = ({ planner, setting, query }: Planned, sizes: Sizes, maxTasks: number): PhysicalPlan =>
  new planner.Runtime(setting, sizes, maxTasks).compile(query);

export const estimatedPlanOf = (planned: Planned): PhysicalPlan =>
  compiled(planned, planned.setting.estimates, LIMITS.estimatedTasks);
