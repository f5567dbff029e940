/** The kinds of note that a run can have: the facts of each, how grave it is, and the sentence that says it. */

import { withoutLog } from '../../support/sharing.ts';
import { counted, listed, wholeNumber } from '../../support/wording.ts';
import { where } from '../point-names.ts';
import type { Analysis } from '../results/analyse.ts';
import type { FailedReplications } from '../results/columns.ts';
import type { Doubt } from '../results/summary.ts';
import { doubtSentence } from './doubt-wording.ts';
import type { Note } from './model.ts';

const SEVERITIES = {
  'non-deterministic': 'error',
  failed: 'error',
  abandoned: 'error',
  'other-failures': 'error',
  'no-mean-after-failure': 'error',
  'no-mean-after-abandonment': 'error',
  'optional-metric': 'error',
  unfinished: 'error',
  unstable: 'warning',
  imprecise: 'warning',
  unreliable: 'warning',
  'unstable-nominal': 'warning',
  'unreliable-change': 'warning',
  'other-metrics': 'warning',
  'scenario-warning': 'warning',
  'no-baseline': 'info',
  'no-nominal': 'info',
  'idle-axis': 'info',
  'rare-events': 'info',
} as const;

/** The kinds whose sentences need more than points and metrics. */
type Detailed = Readonly<
  | { kind: 'non-deterministic'; replication: number; reason: string }
  /** `count` replications in all, of which `first` is the first at the first point. */
  | { kind: 'failed' | 'abandoned'; count: number; first: FailedReplications }
  | { kind: 'unreliable'; doubt: Doubt }
  | { kind: 'idle-axis'; axis: number; eventsUnmet: boolean }
  | { kind: 'rare-events'; fewest: number; most: number }
  | { kind: 'scenario-warning'; message: string }
>;

export type PlainKind = Exclude<keyof typeof SEVERITIES, Detailed['kind']>;

/** A note before it is worded. Points and metrics are indexes, in the study's order. */
export type Caution = (Detailed | { readonly kind: PlainKind }) & {
  readonly points?: readonly number[];
  readonly metrics?: readonly number[];
  /** Those of `metrics` that it concerns at the first point. */
  readonly metricsAtFirst?: readonly number[];
};

/** What the notes need to know of a terminal. Without one they are for a page, which is made to be shared. */
export interface Terminal {
  /** The run's directory, as a shell must be given it. */
  readonly directory: string;
  /** The metrics that are on show. Doubts about these are brief, and the other metrics in doubt are only counted. */
  readonly metrics: readonly number[];
}

/** A failure's message. Only a terminal gets the program's log that follows it. */
export const failureMessage = ({ message }: FailedReplications, terminal: Terminal | undefined): string =>
  terminal ? message : withoutLog(message);

function sentence(caution: Caution, analysis: Analysis, terminal: Terminal | undefined): string {
  const { study, results } = analysis;
  const { points = [], metrics: all = [], metricsAtFirst: atFirst = [] } = caution;
  const namesOf = (indexes: readonly number[]): string => listed(indexes.map((index) => study.metrics[index].name));
  const place = where(study, points);
  const metrics = namesOf(all);
  const replay = (replication: number): string =>
    `To see it again: croupier replay ${terminal?.directory ?? 'RUN_DIRECTORY'} --point ${study.points[points[0]].id} --replication ${replication}`;
  // Where the points differ in which metrics are affected, the example must name its own.
  const scope =
    namesOf(atFirst) === metrics
      ? `${place}, for ${metrics}`
      : ` at ${counted(points.length, 'point')}, for some of ${metrics} (such as ${namesOf(atFirst)}${where(study, points.slice(0, 1))})`;

  switch (caution.kind) {
    case 'non-deterministic': {
      const { replication, reason } = caution;
      return points.length === 0
        ? `The scenario is non-deterministic: at a point or seed that is not shown here, replication ${replication} ${reason} This holds until the code changes, or in another run directory.`
        : `The scenario is non-deterministic: replication ${replication}${place} ${reason}\n  ${replay(replication)}`;
    }
    case 'failed':
    case 'abandoned': {
      const { replication } = caution.first;
      const message = failureMessage(caution.first, terminal);
      const outcome =
        caution.kind === 'failed'
          ? `failed${place}. The first is number ${replication}: ${message}`
          : `gave no result${place}. The first is number ${replication}, which ${message}.`;
      return `${counted(caution.count, 'replication')} ${outcome}\n${replay(replication)}`.replaceAll('\n', '\n  ');
    }
    case 'other-failures':
      return 'More points failed in other ways.';
    case 'no-mean-after-failure':
      return 'A point with a failure gets no mean, since the survivors are a biased sample. The replications table has every error.';
    case 'no-mean-after-abandonment':
      return 'Such a point stays partial and gets no mean, since the replications that ended are a biased sample. Give it more time or memory, or mend the model, and run the study again.';
    case 'optional-metric':
      return `Only some replications gave ${metrics}${place}. An optional metric must come from all of a point's replications or from none.`;
    case 'unfinished':
      return `The study is not finished${place}. Run it again to compute what is missing.`;
    case 'unstable':
      return `Unstable${place}. With no steady state, there is no mean for ${metrics}.`;
    case 'imprecise':
      return `Imprecise${scope}: the limit of ${counted(study.precision?.max ?? 0, 'replication')} came before the precision. Raise max, or for a mean near 0 give absolute.`;
    case 'unreliable':
      return `Unreliable${scope}: ${doubtSentence(caution.doubt, analysis, results[points[0]], terminal !== undefined)}`;
    case 'no-baseline':
      return `No comparison${place}: no point has the baseline with the same other values.`;
    case 'no-nominal':
      return `No robustness${place}: no point has the nominal value with the same other values.`;
    case 'unstable-nominal':
      return `The nominal point is unstable${place}, so there is no steady state to measure a change from.`;
    case 'unreliable-change':
      return `Unreliable change from the nominal point${place}, for ${namesOf(atFirst.slice(0, 1))}: the pairs are too skewed for so few replications, or all differ alike. Ask for more replications.`;
    case 'idle-axis': {
      const caveat = caution.eventsUnmet ? ' They may still differ in a rare event that the study has not met.' : '';
      return `${study.axes[caution.axis].name} changed no result: all its values gave the same replications.${caveat}`;
    }
    case 'other-metrics':
      return `The report has cautions on ${counted(all.length, 'other metric')}.`;
    case 'scenario-warning':
      return caution.message;
    case 'rare-events': {
      // The rule of three: an event of chance 3 / n is missed by n replications 5% of the time.
      const { fewest: n, most } = caution;
      const rarity = n < 6 ? 'even a common event' : `an event rarer than about 1 replication in ${wholeNumber(n / 3)}`;
      const within = study.metrics.some(({ kind }) => kind === 'averaged') ? ` in ${metrics}` : '';
      return `With ${counted(n, 'replication')}${n < most ? ', the fewest at any point' : ''}, ${rarity} may not have been seen at all${within}. No interval allows for that.`;
    }
  }
}

export function worded(caution: Caution, analysis: Analysis, terminal?: Terminal): Note {
  const { points, metrics } = analysis.study;
  return {
    kind: caution.kind,
    severity: SEVERITIES[caution.kind],
    points: caution.points?.map((index) => points[index].id) ?? [],
    metrics: caution.metrics?.map((index) => metrics[index].name) ?? [],
    text: sentence(caution, analysis, terminal),
  };
}
