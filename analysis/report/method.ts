/** How the numbers were made, for the parts that this study has. */

import { listed, percent, wholeNumber } from '../../support/wording.ts';
import { largestFamily, type Precision, type StudyDescription } from '../results/study-description.ts';
import { levelOfEach } from '../statistics/critical-values.ts';

function estimates({ confidence, intervalMethod }: StudyDescription): string {
  const intervals =
    intervalMethod === 't'
      ? "Student's interval"
      : "Wilson's interval for proportions, and otherwise the union of Student's interval and Willink's skew-corrected one";
  return `Each estimate is the mean of independent replications, with a ${percent(confidence)} confidence interval: ${intervals}. Every point meets the same random numbers, so points are correlated: do not judge two of them by whether their intervals overlap.`;
}

function stopping({ precision, absolute, min, max, metrics }: Precision): string {
  const [relative, fixed] = [precision > 0 && `${percent(precision)} of its size`, absolute > 0 && String(absolute)];
  const reach = relative && fixed ? `the larger of ${relative} and ${fixed}` : relative || fixed || '0';
  return `Each point starts at ${wholeNumber(min)} replications and grows by half. It stops when, for ${listed(metrics, Infinity)}, the interval reaches no farther from the mean than ${reach}, and n ≥ 25 × skewness². An unstable point stops early. One that reaches ${wholeNumber(max)} replications short of that precision is marked imprecise.`;
}

function comparisons(study: StudyDescription): string {
  const { confidence } = study;
  const size = largestFamily(study);
  const each = percent(Number(levelOfEach(confidence, size).toPrecision(8)));
  const family =
    size > 1
      ? `For each metric, the intervals of the contenders that share a baseline point hold together with ${percent(confidence)} confidence, by Bonferroni's correction: with ${wholeNumber(size)} contenders, each is a ${each} interval. That goes for the differences, and separately for the ratios.`
      : `Each baseline point has one contender, so its ${percent(confidence)} interval needs no correction.`;
  return `Comparisons are paired, on the replications that both points have. A difference is the point minus the baseline, and a ratio the point over the baseline. A verdict other than “unclear” or “same” means that the difference's interval leaves out 0, or that only one side is stable. ${family} A ratio has no interval where the baseline's mean may be 0, where a side has no spread, or where the pairs are too skewed for it; the row's status then speaks for the difference alone. Nothing is corrected across points or metrics. The best at a point has the best mean. Since the data pick it, the others are tested against it with a correction over all pairs of them, so one may be clearly worse than the baseline and yet not be told from the best.`;
}

const robustness = ({ confidence }: StudyDescription): string =>
  `A change is the point's mean less the nominal point's, over the size of the latter. Its band is Fieller's paired ${percent(confidence)} interval, which holds for each point by itself; there is none where the nominal mean may be 0. A point is within tolerance if its whole band is. Only a change for the worse counts, or either one for a metric with no direction. The ranking goes by the estimates and is no test, and the worst of several noisy changes tends to look worse than it is. Curves that turn unstable rank last.`;

const influence = ({ sample, confidence }: StudyDescription): string =>
  `The sampled points are a ${sample?.method === 'lhs' ? 'Latin hypercube' : 'Sobol design'}. A parameter's share is the part of the variance between the points' means that it explains by itself, in any shape (the correlation ratio over slices of its range, adjusted for chance). What parameters do only together is in no share, so an effect that is not shown may still exist. With about ${percent(confidence)} confidence, no parameter without an effect is shown to have one: that takes a share above the noise floor, also once the other effects are taken out. Shares from few points, and from a Sobol design, tend to be too low. Shares within two standard errors of each other may rank either way.`;

export function methodParagraphs(study: StudyDescription): string[] {
  return [
    estimates(study),
    study.precision && stopping(study.precision),
    study.compare && comparisons(study),
    study.robustness && robustness(study),
    study.sample && influence(study),
  ].filter((paragraph) => paragraph !== undefined);
}
