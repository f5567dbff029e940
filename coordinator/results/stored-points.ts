import { IncompleteError } from '../../support/errors.ts';
import { LOG_FILE } from '../../support/run-directory.ts';
import { type Choice, type Refusal, valuesAt } from '../planners/optimize/designs.ts';
import { type Circumstances, requestId } from '../points/identity.ts';
import type { IndexedPoint, LogIndex } from '../store/log-index.ts';
import { circumstancesOf, type Manifest } from '../store/manifest.ts';
import { defaultsOf, givenAt, positionsOf } from '../study/grid.ts';
import type { Values } from '../study/study.ts';

/** Finds a stored study's points in its log, with no scenario code. A track is the number of a point of the study. */
export class StoredPoints {
  readonly directory: string;
  readonly manifest: Manifest;
  readonly index: LogIndex;
  /** One for each track. Under `optimize`, it is the design that the search begins with. */
  readonly own: readonly IndexedPoint[];
  private readonly positions: readonly number[];
  private readonly circumstances: Circumstances;

  constructor(directory: string, manifest: Manifest, index: LogIndex) {
    const { study, scenario } = manifest;
    this.directory = directory;
    this.manifest = manifest;
    this.index = index;
    this.circumstances = circumstancesOf(manifest);
    this.positions = positionsOf(study, defaultsOf(scenario.parameters));
    this.own = this.positions.map((_, track) => this.require(track, study.optimize?.starts[track]));
  }

  /** The values that the study gives at a point, or at a design there. */
  given(track: number, choice?: Choice): Values {
    const { study } = this.manifest;
    const design = study.optimize && choice && valuesAt(study.optimize.over, choice);
    return Object.assign(givenAt(study, this.positions[track]), design);
  }

  request(track: number, choice?: Choice): string {
    return requestId(this.circumstances, this.given(track, choice), this.manifest.study.files);
  }

  /** Undefined if the scenario has not been asked about this design. */
  find(track: number, choice: Choice): IndexedPoint | Refusal | undefined {
    const request = this.request(track, choice);
    return this.index.points.get(request) ?? this.index.refusals.get(request);
  }

  require(track: number, choice?: Choice): IndexedPoint {
    const point = this.index.points.get(this.request(track, choice));
    if (point !== undefined) return point;
    throw new IncompleteError(
      `${this.directory}: ${LOG_FILE} lacks points of the study; it is damaged, or the run has only just begun. Run the study into this folder again, which keeps all that is intact.`,
    );
  }
}
