import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const PLATFORM_MATHS = /Math\.(random|log\w*|exp\w*|pow|cbrt|hypot|a?(sin|cos|tan)\w*)\(/;

test('no scenario or statistic calls maths that differs between platforms', () => {
  const sources = ['scenarios', 'analysis', 'coordinator'].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => join(folder, name)),
  );
  expect(sources.length).toBeGreaterThan(50);
  expect(sources.filter((path) => PLATFORM_MATHS.test(readFileSync(path, 'utf8')))).toEqual([]);
});

test('a bundle holds no path, so its hash is the same wherever it is built', () => {
  for (const name of ['kernel.js', ...readdirSync('dist/scenarios').map((file) => `scenarios/${file}`)]) {
    expect(readFileSync(join('dist', name), 'utf8')).not.toMatch(/node_modules|scenarios\/|sourceMappingURL/);
  }
});
