import { listed } from '../../support/wording.ts';
import { levelsOf } from './compare-reader.ts';
import { axisNames, defaultsOf } from './grid.ts';
import type { GridSource } from './grid-reader.ts';
import { ROBUSTNESS } from './layout.ts';
import type { Grid, Study } from './study.ts';

const EXAMPLE = '{ along: estimateError, nominal: 0, tolerance: 0.2 }';
/** From here on, a percentage is the likelier meaning. */
const SUSPICIOUS_TOLERANCE = 5;

/** Reads `robustness`. The nominal value is by default the parameter's own default. */
export function readRobustness(source: GridSource, grid: Grid, positions: readonly number[]): Study['robustness'] {
  const { sections, reader, overrides } = source;
  const section = sections.get('robustness');
  if (section === undefined || section.value === null) return undefined;
  const fields = section.fields(Object.keys(ROBUSTNESS), 'key of robustness', EXAMPLE);
  const alongEntry = fields.get('along') ?? section.fail(`robustness names no parameter. Write ${EXAMPLE}.`);
  const along = alongEntry.choice([...reader.parameters.keys()], 'parameter');
  if (overrides.has(along)) return undefined;
  const defaults = defaultsOf([...reader.parameters.values()]);
  const isCurve = (name: string): boolean => {
    const values = levelsOf(name, grid, positions, defaults);
    return (
      values.length > 1 && values.every((value) => typeof value === 'number') && !grid.sample?.names.includes(name)
    );
  };
  if (!isCurve(along)) {
    const curves = axisNames(grid).filter(isCurve);
    const other = curves.length > 0 ? `, or go along ${listed(curves).replace(' and ', ' or ')}` : '';
    alongEntry.fail(`robustness needs a sweep of ${along} over two numbers or more. Add one${other}.`);
  }
  const levels = levelsOf(along, grid, positions, defaults);
  const nominal = fields.get('nominal')?.number() ?? defaults[along];
  if (!levels.includes(nominal)) {
    const which = fields.has('nominal')
      ? `the nominal ${along} ${nominal}`
      : `the default of ${along}, which would be nominal,`;
    (fields.get('nominal') ?? section).fail(
      `${which} is not in the sweep. Add it there, or set nominal to one of: ${listed(levels.map(String), 20)}.`,
    );
  }
  const tolerance = fields
    .get('tolerance')
    ?.within(ROBUSTNESS.tolerance, 'a relative change of 0 or more, such as 0.2 for 20%');
  if (tolerance !== undefined && tolerance >= SUSPICIOUS_TOLERANCE) {
    source.warn(
      `${fields.get('tolerance')?.place}: a tolerance of ${tolerance} allows a change of ${100 * tolerance}%. For ${tolerance}%, write ${tolerance / 100}.`,
    );
  }
  return { along, nominal: nominal as number, tolerance: tolerance ?? ROBUSTNESS.tolerance.default };
}
