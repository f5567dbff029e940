import { describe, expect, it } from 'vitest';
import checkpoint from '../../../scenarios/checkpoint/index.ts';
import { failureLaw, RandomGaps } from '../../../scenarios/engines/checkpointing/failures.ts';
import { expectMean } from '../../support/simulate.ts';

const law = failureLaw({ failureDistribution: 'weibull', weibullShape: 0.7, mtbf: 1000 });
const gapsOf = (copy) => new RandomGaps(law, checkpoint.seededStreams(1)(0), copy);

describe('Weibull failures', () => {
  it('take the scale that makes mtbf their mean', () => {
    expect(law.scale / 1e6).toBeCloseTo(789.9995, 4);
  });

  it('first come after the remaining life of a processor in service, E[X²] / 2M, and then every mtbf', () => {
    const gaps = gapsOf(0);
    const draws = Array.from({ length: 100_000 }, (_, task) => [gaps.first(task) / 1e6, gaps.next() / 1e6]);
    expectMean(
      draws.map(([first]) => first),
      1569.34,
    );
    expectMean(
      draws.map(([, later]) => later),
      1000,
    );
  });
});

describe('the failures of a copy', () => {
  it('do not depend on which tasks ran before', () => {
    const used = gapsOf(0);
    used.first(3);
    used.next();
    const fresh = gapsOf(0);
    expect([used.first(7), used.next()]).toEqual([fresh.first(7), fresh.next()]);
  });

  it('differ between tasks and between copies', () => {
    const draws = [0, 1].flatMap((copy) => [0, 1].map((task) => gapsOf(copy).first(task)));
    expect(new Set(draws).size).toBe(4);
  });
});
