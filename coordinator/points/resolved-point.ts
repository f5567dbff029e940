/** The points of a loaded study. There may be a million, so each holds only what the grid and the others do not. */
import type { Declared } from '../../analysis/results/study-description.ts';
import { givenAt } from '../study/grid.ts';
import type { ResolvedPoint } from '../study/point-resolver.ts';
import type { Grid, Values } from '../study/study.ts';
import { WarningLists } from './warning-lists.ts';

/** What many points have in common. */
interface Pattern extends Pick<ResolvedPoint, 'params' | 'inputs' | keyof Declared> {
  readonly grid: Grid;
  /** The parameters that are just as the study gives them. In `params` they only keep their places. */
  readonly asGiven: readonly string[];
}

class CompactPoint implements ResolvedPoint {
  readonly id: string;
  readonly warnings: readonly string[];
  private readonly position: number;
  private readonly pattern: Pattern;

  constructor(id: string, warnings: readonly string[], position: number, pattern: Pattern) {
    this.id = id;
    this.warnings = warnings;
    this.position = position;
    this.pattern = pattern;
  }

  get given(): Values {
    return givenAt(this.pattern.grid, this.position);
  }

  get params(): Values {
    const { given } = this;
    const params = { ...this.pattern.params };
    for (const name of this.pattern.asGiven) params[name] = given[name];
    return params;
  }

  get inputs(): ResolvedPoint['inputs'] {
    return this.pattern.inputs;
  }

  get unstable(): boolean {
    return this.pattern.unstable;
  }

  get fixed(): ResolvedPoint['fixed'] {
    return this.pattern.fixed;
  }

  get disturbances(): ResolvedPoint['disturbances'] {
    return this.pattern.disturbances;
  }
}

/**
 * Returns what makes a small equivalent of the point at a position of the grid. That works out `given` and `params`
 * whenever they are read, so spreading it does not copy them.
 */
export function pointCompactor(grid: Grid): (point: ResolvedPoint, position: number) => ResolvedPoint {
  const patterns = new Map<string, Pattern>();
  const warnings = new WarningLists();
  return (point, position) => {
    const { given, inputs, unstable, fixed, disturbances } = point;
    // The order within a map counts, as it does in a point's key.
    const asGiven = Object.keys(given).filter(
      (name) =>
        given[name] === point.params[name] || JSON.stringify(given[name]) === JSON.stringify(point.params[name]),
    );
    const params = { ...point.params };
    for (const name of asGiven) params[name] = null;
    const key = JSON.stringify([params, asGiven, inputs, unstable, fixed, disturbances]);
    const pattern = patterns.get(key) ?? { grid, params, asGiven, inputs, unstable, fixed, disturbances };
    patterns.set(key, pattern);
    return new CompactPoint(point.id, warnings.shared(point.warnings), position, pattern);
  };
}
