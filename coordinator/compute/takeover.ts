/** A run may not put its results in the place of a labelled run's, or of another study's, unless it is told to. */

import { InputError } from '../../support/errors.ts';
import { canonicalJson, quoted } from '../../support/plain-data.ts';
import { listed } from '../../support/wording.ts';
import type { Manifest } from '../store/manifest.ts';
import { changesBetween } from './changes.ts';

export interface TakeoverOptions {
  /** Lets the run take over a directory that is labelled, or that belongs to another study. */
  readonly replace?: boolean;
  /** The run directory; `runs/<study name>` by default. */
  readonly out?: string;
  /** Names the run in `history`. */
  readonly label?: string;
}

/** All that decides which rows the tables hold, but for their number. */
function rowsAskedBy({ scenario, attempt, study }: Manifest): string {
  const { seed, params, sweep, points, exclude, files, optimize } = study;
  return canonicalJson([scenario.code, attempt, seed, params, sweep, points, exclude, files, optimize]);
}

/** Whether a study asks for all the rows that another does, as when it is resumed or extended. */
export function continues(before: Manifest, after: Manifest): boolean {
  const [old, fresh] = [before, after].map(({ study }) => study.replications);
  const asMany =
    typeof old === 'number' && typeof fresh === 'number' ? fresh >= old : canonicalJson(old) === canonicalJson(fresh);
  return asMany && rowsAskedBy(before) === rowsAskedBy(after);
}

/** `change` is one that the manifests do not show. */
export function refuseTakeover(
  directory: string,
  previous: Manifest | undefined,
  manifest: Manifest,
  { replace, out, label }: TakeoverOptions,
  change?: string,
): void {
  if (previous === undefined || replace) return;
  const remedy = 'Choose another --out, or add --replace to let this run take its place.';
  const continued = continues(previous, manifest);
  const held = previous.origin?.label;
  if (held !== undefined && !(continued && (label ?? held) === held)) {
    const changes = [...changesBetween(previous, manifest), ...(change ? [change] : [])];
    const effect = continued ? `would label it ${quoted(label)}` : 'would replace its results';
    const why = changes.length > 0 ? ` Changed since: ${listed(changes)}.` : '';
    throw new InputError(
      `${directory} holds the run labelled ${quoted(held)}, and this command ${effect}.${why} ${remedy}`,
    );
  }
  if (out === undefined && !continued && previous.source !== manifest.source) {
    const whose = previous.source === undefined ? 'may be another study of this name' : 'is another study of this name';
    throw new InputError(`${directory} holds a run of ${previous.scenario.name} that ${whose}. ${remedy}`);
  }
}
