import type { LogIndex } from './log-index.ts';
import { codeOfStudy, type Manifest } from './manifest.ts';
import type { MismatchRecord } from './records.ts';

/**
 * A replication that gave two answers under a study's code, at whatever point, seed or attempt. `remembered` is the
 * copy in a manifest.
 */
export function findingFor(
  manifest: Manifest,
  index: LogIndex,
  remembered = manifest.mismatch,
): MismatchRecord | undefined {
  const present = new Set(codeOfStudy(manifest));
  return [remembered, ...index.mismatches.values()].find((found) => found?.code?.every((hash) => present.has(hash)));
}
