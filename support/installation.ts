import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const packageFile = createRequire(import.meta.url).resolve('croupier/package.json');

export const VERSION: string = JSON.parse(readFileSync(packageFile, 'utf8')).version;

export const BUILT_IN_SCENARIOS: readonly string[] = [
  'locality',
  'checkpoint',
  'workflow',
  'mapreduce',
  'sizing',
  'query',
  'hybrid-network',
  'inter-dc',
];

/** The path of a file of this installation. */
export const installedFile = (name: string): string => join(dirname(packageFile), name);

/** The path of a file that `npm run build` wrote. */
export const builtFile = (name: string): string => installedFile(join('dist', name));
