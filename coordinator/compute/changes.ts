import { quoted } from '../../support/plain-data.ts';
import { variedNames } from '../planners/sections.ts';
import type { Manifest } from '../store/manifest.ts';
import { defaultsOf, sameValue } from '../study/grid.ts';

/** What changed since the last study in a directory, of the things that make stored results no longer apply. */
export function changesBetween(before: Manifest, after: Manifest): string[] {
  if (before.scenario.name !== after.scenario.name)
    return [`the scenario (${before.scenario.name} to ${after.scenario.name})`];
  const changes: string[] = [];
  if (before.scenario.code !== after.scenario.code) changes.push("the scenario's code");
  if (before.study.seed !== after.study.seed) changes.push(`the seed (${before.study.seed} to ${after.study.seed})`);
  for (const [name, hashes] of Object.entries(after.study.files)) {
    for (const [label, hash] of Object.entries(hashes)) {
      if ((before.study.files[name]?.[label] ?? hash) !== hash) changes.push(`the contents of ${label}`);
    }
  }
  const axes = new Set([...variedNames(before.study), ...variedNames(after.study)]);
  const [old, fresh] = [before, after].map(({ scenario, study }) => ({
    ...defaultsOf(scenario.parameters),
    ...study.params,
  }));
  for (const name of Object.keys(fresh)) {
    if (!axes.has(name) && !sameValue(old[name], fresh[name]))
      changes.push(`${name} (${quoted(old[name])} to ${quoted(fresh[name])})`);
  }
  return changes;
}
