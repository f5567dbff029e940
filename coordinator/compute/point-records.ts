/** A study's points as the log and the shards hold them. Their parameters are worked out only as they are written. */
import type { PointInputs } from '../../workers/shard.ts';
import type { PlanPoint } from '../planners/planner.ts';
import { type Circumstances, pointKey, requestId } from '../points/identity.ts';
import type { PointRecord } from '../store/records.ts';
import type { ResolvedPoint } from '../study/point-resolver.ts';
import type { Study, Values } from '../study/study.ts';

class LazyRecord implements PointRecord {
  readonly request: string;
  readonly key: string;
  private readonly point: ResolvedPoint;

  constructor(point: ResolvedPoint, circumstances: Circumstances, files: Study['files']) {
    this.request = requestId(circumstances, point.given, files);
    this.key = pointKey(circumstances, point);
    this.point = point;
  }

  get type(): 'point' {
    return 'point';
  }

  get id(): string {
    return this.point.id;
  }

  get params(): Values {
    return this.point.params;
  }

  get inputs(): PointRecord['inputs'] {
    return this.point.inputs;
  }

  get unstable(): boolean {
    return this.point.unstable;
  }

  get fixed(): PointRecord['fixed'] {
    return this.point.fixed;
  }

  get disturbances(): PointRecord['disturbances'] {
    return this.point.disturbances;
  }

  get warnings(): readonly string[] {
    return this.point.warnings;
  }

  toJSON(): PointRecord {
    const { type, request, key, id, params, inputs, unstable, fixed, disturbances, warnings } = this;
    return { type, request, key, id, params, inputs, unstable, fixed, disturbances, warnings };
  }
}

export const pointRecord = (point: ResolvedPoint, circumstances: Circumstances, files: Study['files']): PointRecord =>
  new LazyRecord(point, circumstances, files);

class LazyInputs implements PointInputs, PlanPoint {
  /** JSON and messages to threads both take an object's own getters, and neither takes those of its class. */
  static readonly #PARAMS: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyInputs): Values {
      return this.#record.params;
    },
  };

  readonly key: string;
  readonly inputs: PointInputs['inputs'];
  declare readonly params: Values;
  readonly #record: PointRecord;

  constructor(record: PointRecord) {
    this.key = record.key;
    this.inputs = record.inputs;
    this.#record = record;
    Object.defineProperty(this, 'params', LazyInputs.#PARAMS);
  }

  get unstable(): boolean {
    return this.#record.unstable;
  }

  get fixed(): PointRecord['fixed'] {
    return this.#record.fixed;
  }

  get disturbances(): PointRecord['disturbances'] {
    return this.#record.disturbances;
  }
}

/** What a shard says of a point. */
export const pointInputsOf = (record: PointRecord): PointInputs & PlanPoint => new LazyInputs(record);
