/** Why an estimate is `unreliable`, in sentences. */
import type { Analysis, PointResult } from './analyse.ts';
import type { Doubt } from './summary.ts';

/** `example` is the first point that has the doubt. */
type Reason = (analysis: Analysis, example: PointResult) => string;

const DOUBTS: Record<Doubt, string> = {
  single: 'one replication gives no interval. Ask for more replications.',
  skew: 'the values are too skewed for so few replications (n < 25 × skewness²). Ask for more replications.',
  'no-spread':
    'every replication gave the same value, so the interval has no width. That is exact if the model fixes the value, and otherwise a rare event was missed.',
  drift: 'a growing backlog can be neither shown nor ruled out. Ask for more or longer replications.',
  overflow: 'the values are too large to square. Report the metric in a larger unit.',
  mismatch: 'the scenario is non-deterministic, so its replications may be neither independent nor paired.',
};

/** What a terminal says in place of the longer reasons. */
const BRIEF_DOUBTS: Partial<Record<Doubt, string>> = {
  skew: 'too skewed for so few replications. Ask for more.',
  'no-spread': 'every replication gave the same value, which is exact only if the model fixes it.',
};

export function doubtReasons(brief: boolean): [string, Reason][] {
  return Object.entries({ ...DOUBTS, ...(brief && BRIEF_DOUBTS) }).map(([doubt, text]) => [doubt, () => text]);
}
