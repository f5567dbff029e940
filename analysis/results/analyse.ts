import { levelOfEach } from '../statistics/critical-values.ts';
import { changesOf } from './change.ts';
import { type BlockStore, columnsOf, IN_MEMORY } from './columns.ts';
import { compare, pairingGainOf } from './comparison.ts';
import { pseudoValuesOf } from './estimator.ts';
import { type ChangeStore, changeStore, type PointResult, resultPacker } from './result-store.ts';
import { referrers, type SampleReader, type StudyDescription } from './study-description.ts';
import { type EstimatedPoint, summarise } from './summary.ts';

export type { FailedReplications } from './columns.ts';
export type { PointResult };

export interface Analysis {
  readonly study: StudyDescription;
  /** In study order. */
  readonly results: readonly PointResult[];
  /** A point's change from its nominal point in each metric. Empty if it has no such point. */
  readonly changesAt: ChangeStore['at'];
  /** Reads some points again, and holds their replications for as long as `use` runs. */
  withReplications<Result>(indexes: readonly number[], use: (sides: EstimatedPoint[]) => Result): Result;
}

/**
 * Estimates and compares all of a study's points. It holds the replications of no more than a point and its baseline or
 * nominal point at a time, in the store that `blockStoreFor` gives for that many values.
 */
export function analyse(
  study: StudyDescription,
  read: SampleReader,
  blockStoreFor: (values: number) => BlockStore = () => IN_MEMORY,
): Analysis {
  const { points, metrics } = study;
  const results = new Array<PointResult>(points.length);
  const pack = resultPacker(study);

  const withReplications: Analysis['withReplications'] = (indexes, use) => {
    const store = blockStoreFor(indexes.reduce((sum, index) => sum + points[index].replications, 0) * metrics.length);
    try {
      return use(
        indexes.map((index) => {
          const columns = columnsOf(read(index), metrics.length, store);
          if (results[index] === undefined) return summarise(points[index], columns, study);
          const { stability, start, estimates } = results[index];
          return { stability, start, estimates, columns, pseudoValues: pseudoValuesOf(points[index], columns, study) };
        }),
      );
    } finally {
      store.clear();
    }
  };

  /** Analyses a point, and then its contenders against it. */
  const visit = (
    index: number,
    contenders: readonly number[],
    baseline?: EstimatedPoint,
    level = study.confidence,
  ): void =>
    withReplications([index], ([side]) => {
      const { stability, start, estimates } = side;
      const { fingerprint, tailWeight, failure, abandonment } = side.columns;
      const comparisons = baseline && compare(side, baseline, study, level);
      const pairingGain = baseline && comparisons?.[0]?.low != null ? pairingGainOf(side, baseline, 0) : undefined;
      const point = points[index];
      results[index] = pack({
        point,
        stability,
        start,
        estimates,
        comparisons,
        pairingGain,
        fingerprint,
        tailWeight,
        failure,
        abandonment,
      });
      for (const contender of contenders) visit(contender, [], side, levelOfEach(study.confidence, contenders.length));
    });

  const contendersOf = referrers(study, 'baseline');
  for (const [index, { baseline }] of points.entries()) if (baseline === undefined) visit(index, contendersOf(index));

  const changes = changeStore(study);
  const curveOf = referrers(study, 'nominal');
  for (const [index, { nominal }] of points.entries()) {
    if (nominal !== index) continue;
    withReplications([index], ([centre]) => {
      for (const other of curveOf(index)) {
        if (other === index) changes.set(index, changesOf(centre, centre, study));
        else withReplications([other], ([side]) => changes.set(other, changesOf(side, centre, study)));
      }
    });
  }
  return { study, results, changesAt: changes.at, withReplications };
}

/** Whether every replication that the study asks for has given its values. */
export function isComplete({ results }: Analysis): boolean {
  return results.every(({ estimates }) =>
    estimates.every((estimate) => estimate?.status !== 'failed' && estimate?.status !== 'partial'),
  );
}
