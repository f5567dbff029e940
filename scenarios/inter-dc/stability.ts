/** When `meanTransferHours` depends on the length of the run, and not only on the point. */
import { DEFAULT_MODEL } from './model.ts';
import type { Params } from './parameters.ts';
import { type Plan, planOf, routesWithout } from './plan.ts';

/** Above this `backlogGrowth`, a point is unstable. */
export const GROWTH_THRESHOLD = 0.02;

/** Whether outages leave a pair with no route when the run ends. The data that waits longest is then never counted. */
function endsCutOff(plan: Plan): boolean {
  const outages = plan.model.links.map(() => 0);
  for (const { slot, link, step } of plan.outageSteps) if (slot < plan.slots) outages[link] += step;
  const routes = routesWithout(plan, (link) => outages[link] > 0);
  return plan.pairs.some(({ from, to, meanGbps }) => meanGbps > 0 && routes.between(from, to) === undefined);
}

/** Whether background data is cut off, or alone overloads a link. A small pair then hardly moves `backlogGrowth`. */
export function isOverloaded(params: Params): boolean {
  const model = params.modelFile ?? DEFAULT_MODEL;
  const plan = planOf(params, model, []);
  // A detour may have the room.
  if (params.linkMtbfHours > 0 || model.outages.length > 0) return endsCutOff(plan);
  const room = plan.hops.map(({ capacity }) => capacity);
  for (const { route, meanGbps } of plan.pairs) for (const { index } of route) room[index] -= meanGbps;
  return plan.hops.some(({ index, capacity }) => room[index] < -1e-9 * capacity);
}
