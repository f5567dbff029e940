import { describe, expect, it } from 'vitest';
import checkpoint from '../../../scenarios/checkpoint/index.ts';
import { checkpointPolicies } from '../../../scenarios/engines/checkpointing/policies/index.ts';
import { endlessOptimum } from '../../../scenarios/engines/checkpointing/policies/optimal.ts';
import { expectMean, setUp, simulate } from '../../support/simulate.ts';

const marksOf = (name, params) => checkpointPolicies.find((policy) => policy.name === name).create({ params }).marks;

const harsh = { work: 86400, mtbf: 3600, checkpointCost: 300, restartCost: 600 };

/** Daly (2006): under exponential failures a segment of length L takes M exp(R/M) (exp(L/M) - 1) on average. */
function exactMakespan(given) {
  const params = checkpoint.params.parse(given);
  const { mtbf, restartCost, checkpointCost, work } = params;
  const { interval, count } = marksOf(params.policy, params)(work);
  const segment = (length) => mtbf * Math.exp(restartCost / mtbf) * Math.expm1(length / mtbf);
  return (count && count * segment(interval + checkpointCost)) + segment(work - (count && count * interval));
}

describe('checkpoint intervals', () => {
  it.each([
    [60, 86400, 3219.9379, 3180.0621, 3180.0627],
    [300, 3600, 1469.6938, 1276.498, 1276.8766],
    [2000, 900, 1897.3666, 900, 862.5978],
  ])(
    'follow Young, Daly and Lambert W at a cost of %d and an mtbf of %d',
    (checkpointCost, mtbf, young, daly, best) => {
      expect(marksOf('young', { checkpointCost, mtbf })(1e6).interval).toBeCloseTo(young, 4);
      expect(marksOf('daly', { checkpointCost, mtbf })(1e6).interval).toBeCloseTo(daly, 4);
      expect(endlessOptimum(checkpointCost, mtbf)).toBeCloseTo(best, 4);
    },
  );

  it('put no mark at the end of the work, even when the division rounds up', () => {
    expect(marksOf('fixed', { interval: 100 })(400).count).toBe(3);
    expect(marksOf('fixed', { interval: 0.3 })(2.1).count).toBe(6);
  });

  it('are skipped by optimal when a checkpoint costs as much as the task', () => {
    expect(marksOf('optimal', { checkpointCost: 60, mtbf: 10 })(60).count).toBe(0);
  });

  it('follow intervalRule for mirrored, and not for daly', () => {
    const marks = (policy) => setUp(checkpoint, { policy, intervalRule: 'fixed' }).prepared.segments.marks;
    expect([marks('mirrored'), marks('daly')]).toEqual([167, 190]);
  });

  it('are never better than optimal', () => {
    for (const work of [500, 3000, 5000, 20000, 86400]) {
      const least = exactMakespan({ ...harsh, work, policy: 'optimal' });
      for (let interval = 200; interval < 6000; interval += 50) {
        expect(exactMakespan({ ...harsh, work, policy: 'fixed', interval })).toBeGreaterThan(least - 1e-6);
      }
    }
  });
});

describe('the checkpoint scenario', () => {
  it.each([
    ['none', {}, 94728465.71, 0],
    ['fixed', {}, 628463.07, 167],
    ['young', {}, 628288.66, 187],
    ['daly', {}, 628326.79, 190],
    ['optimal', {}, 628284.95, 189],
    ['fixed', harsh, 198491.43, 23],
    ['young', harsh, 158222.8, 58],
    ['daly', harsh, 157739.24, 67],
    ['optimal', harsh, 157622.77, 66],
  ])("has the mean makespan of Daly's formula under %s with %j", (policy, given, makespan, marks) => {
    expect(exactMakespan({ ...given, policy })).toBeCloseTo(makespan, 2);
    const rows = simulate(checkpoint, { ...given, policy }, { replications: 5000 });
    expectMean(
      rows.map((row) => row.makespan),
      makespan,
    );
    expect(new Set(rows.map((row) => row.checkpoints))).toEqual(new Set([marks]));
  });

  it.each(checkpointPolicies.map(({ name }) => name))(
    'meets one failure per mtbf of processor time under %s',
    (policy) => {
      const rows = simulate(checkpoint, { ...harsh, work: 10000, policy }, { replications: 5000 });
      expectMean(
        rows.map((row) => row.failures - row.processorTime / harsh.mtbf),
        0,
      );
    },
  );

  it('pays only for checkpoints when failures are off, and a pair for half of them', () => {
    expect(simulate(checkpoint, { failureDistribution: 'none' })[0]).toMatchObject({
      makespan: 616200,
      processorTime: 616200,
      failures: 0,
      checkpoints: 190,
    });
    const [pair] = simulate(checkpoint, { failureDistribution: 'none', policy: 'mirrored' });
    expect(pair.makespan).toBeCloseTo(610500, 6);
    expect(pair.makespanDelayRate).toBeCloseTo(5700 / 604800, 12);
    expect(pair.extraCostRate).toBeCloseTo(1221000 / 604800 - 1, 12);
  });

  it('meets a deadline that it reaches exactly, and misses an earlier one', () => {
    const given = { failureDistribution: 'none', policy: 'fixed', work: 400, interval: 100, checkpointCost: 20 };
    const met = (deadlineFactor) => simulate(checkpoint, { ...given, deadlineFactor })[0].deadlineMet;
    expect([met(1.15), met(1.1499)]).toEqual([1, 0]);
  });

  it('refuses a point that would not finish, with the estimate, the limit and a remedy', () => {
    expect(() => setUp(checkpoint, { ...harsh, policy: 'none' })).toThrow(/3\.13e\+10 attempts.*1000000.*Raise mtbf/);
    expect(() => setUp(checkpoint, { ...harsh, policy: 'none', maxAttempts: 3.2e10 })).not.toThrow();
  });

  it('refuses a point whose estimate overflows', () => {
    expect(() => setUp(checkpoint, { policy: 'none', mtbf: 1, maxAttempts: 1e308 })).toThrow(/more than 1e\+308/);
  });

  it('counts two intervals at risk in a pair, and the Weibull tail', () => {
    // 4 exp((20 + 210) / 100) = 39.9, and 4 exp((130 Γ(1.5) / 100)²) = 15.1.
    const given = { work: 400, interval: 100, checkpointCost: 10, restartCost: 20, mtbf: 100, maxAttempts: 1 };
    expect(() => setUp(checkpoint, { ...given, policy: 'mirrored', intervalRule: 'fixed' })).toThrow(/about 39\.9 /);
    const weibull = { ...given, policy: 'fixed', failureDistribution: 'weibull', weibullShape: 2 };
    expect(() => setUp(checkpoint, weibull)).toThrow(/about 15\.1 /);
  });

  it('counts segments alone when failures are off', () => {
    const given = { policy: 'fixed', interval: 0.5, failureDistribution: 'none' };
    expect(() => setUp(checkpoint, given)).toThrow(/1\.21e\+6 attempts.*fewer checkpoints/);
  });

  it('warns when a policy that takes checkpoints finds room for none', () => {
    expect(setUp(checkpoint, { work: 1000 }).warnings).toEqual([expect.stringContaining('not long enough')]);
    expect(setUp(checkpoint, { work: 1000, policy: 'none' }).warnings).toEqual([]);
    expect(setUp(checkpoint).warnings).toEqual([]);
  });

  it('explains the interval and the makespan without failures', () => {
    const text = checkpoint.explain(setUp(checkpoint, { policy: 'mirrored' }));
    expect(text).toContain('190, one every 3180.062 s');
    expect(text).toContain('Makespan without failures: 610500 s');
  });
});
