/** The files that `croupier init` writes for a model that does not exist yet. It never replaces one. */
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { builtFile, installedFile } from '../../support/installation.ts';
import { shownPath } from '../../support/paths.ts';
import { writeFailure } from '../store/replace-file.ts';
import { schemaLine } from './starter.ts';

const example = (name: string): Promise<string> => readFile(installedFile(join('studies/own', name)), 'utf8');

async function create(path: string, text: string, what: string, say: (message: string) => void): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: 'wx' });
  } catch (error) {
    throw writeFailure(path, error);
  }
  say(`Wrote ${shownPath(resolve(path))}, ${what}.`);
}

function isInstalledAt(path: string): boolean {
  try {
    return Boolean(createRequire(resolve(path)).resolve('croupier/package.json'));
  } catch {
    return false;
  }
}

/** Whether a project around the file has settings of its own, which a nearer file would override. */
function hasSettings(folder: string): boolean {
  return existsSync(join(folder, 'tsconfig.json')) || (dirname(folder) !== folder && hasSettings(dirname(folder)));
}

/** Tells an editor where this installation's types are. */
export async function offerTypes(path: string, say: (message: string) => void): Promise<void> {
  const folder = dirname(resolve(path));
  if (isInstalledAt(path) || hasSettings(folder)) return;
  const compilerOptions = {
    target: 'es2023',
    module: 'preserve',
    strict: true,
    noEmit: true,
    allowJs: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    paths: {
      croupier: [builtFile('types/scenarios/kernel/index.d.ts')],
      'croupier/*': [builtFile('types/scenarios/*/toolkit.d.ts')],
    },
  };
  const text = `${JSON.stringify({ compilerOptions }, null, 2)}\n`;
  await create(join(folder, 'tsconfig.json'), text, "which gives your editor Croupier's types", say);
}

export async function offerScenario(path: string, say: (message: string) => void): Promise<void> {
  if (existsSync(path)) return;
  const source = await example('queue.ts');
  await create(path, source, 'a queue to start from', say);
  await offerTypes(path, say);
}

/** Returns the study of a Python model. */
export async function offerPython(path: string, say: (message: string) => void): Promise<string> {
  if (!existsSync(path)) await create(path, await example('simpy_queue.py'), 'a SimPy queue to start from', say);
  const word = stringify([path], { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 })
    .trim()
    .slice(1, -1);
  return `${schemaLine()}\n${await example('simpy-queue.yaml')}`.replace('simpy_queue.py', () => word).trimEnd();
}
