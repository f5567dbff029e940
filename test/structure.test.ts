import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

/** By folder, the other folders that its files import. */
function folderImports(roots) {
  const imports = new Map();
  const files = roots.flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)));
  for (const file of files.filter((name) => name.endsWith('.ts'))) {
    const targets = imports.get(dirname(file)) ?? new Set();
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g))
      targets.add(dirname(join(dirname(file), path)));
    targets.delete(dirname(file));
    imports.set(dirname(file), targets);
  }
  return imports;
}

/** The folders that lie on a circle of imports. */
function onCircles(imports) {
  return [...imports.keys()].filter((folder) => {
    const reached = new Set(imports.get(folder));
    for (const next of reached) for (const target of imports.get(next) ?? []) reached.add(target);
    return reached.has(folder);
  });
}

test('a circle through three folders is found', () => {
  expect(onCircles(new Map(Object.entries({ a: ['b'], b: ['c'], c: ['a'], d: ['a'] })))).toEqual(['a', 'b', 'c']);
});

test('no folders of the harness import each other, directly or in a circle', () => {
  const imports = folderImports(['cli', 'coordinator', 'workers', 'analysis', 'support']);
  expect(imports.get('coordinator/dispatch')).toContain('coordinator/store');
  expect(onCircles(imports)).toEqual([]);
});
