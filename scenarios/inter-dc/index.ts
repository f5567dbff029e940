import { defineScenario } from '../kernel/index.ts';
import { measure, metrics } from './metrics.ts';
import { DEFAULT_MODEL } from './model.ts';
import { parameters } from './parameters.ts';
import { planOf } from './plan.ts';
import { check, explain, prepare } from './planning.ts';
import { fit } from './records/fit.ts';
import { Simulation } from './simulation.ts';
import { slotTrace } from './slot-trace.ts';
import { GROWTH_THRESHOLD, isOverloaded } from './stability.ts';
import { starterFor } from './starter.ts';
import { Totals } from './totals.ts';
import { secondSettlingDays } from './warm-up.ts';

export default defineScenario({
  name: 'inter-dc',
  description: "A provider's backbone bill under service placement, timed background transfers and link failures",
  params: parameters,
  metrics,
  instability: { when: isOverloaded, drift: { metric: 'backlogGrowth', threshold: GROWTH_THRESHOLD } },
  secondStart: 'a longer warm-up',
  starter: starterFor(DEFAULT_MODEL),
  fit,

  check,
  prepare,
  explain: ({ prepared }) => explain(prepared),

  run({ params, prepared, stream, secondStart, trace }) {
    const { model, homes } = prepared;
    const plan = secondStart ? planOf(params, model, homes, secondSettlingDays(params, model)) : prepared;
    const { slots, firstMeasuredSlot } = plan;
    const simulation = new Simulation(plan, params.transferPolicy, stream);
    const afterSlot = trace && slotTrace(trace, plan, simulation);
    const loads = plan.hops.map(() => new Float64Array(slots - firstMeasuredSlot));
    for (let slot = 0; slot < slots; slot++) {
      if (slot === firstMeasuredSlot) simulation.totals = new Totals();
      simulation.step(slot);
      afterSlot?.(slot);
      if (slot < firstMeasuredSlot) continue;
      for (const { index, load } of simulation.links) loads[index][slot - firstMeasuredSlot] = load;
    }
    return measure(simulation, loads);
  },
});
