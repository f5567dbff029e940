import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type BuildFailure, type BuildOptions, build, type Plugin } from 'esbuild';
import { type Content, contentOf } from '../../support/content.ts';
import { InputError } from '../../support/errors.ts';
import { BUILT_IN_SCENARIOS, builtFile, builtIdentities, ENGINES } from '../../support/installation.ts';
import { shownPath } from '../../support/paths.ts';
import { MAP_MARK, OUR_SOURCES } from '../../workers/bundle.ts';
import { codeIdentity } from './identity/code-identity.ts';

/** A bundle has no file of its own, yet the CommonJS packages inside it may require Node's modules. */
export const REQUIRE =
  "import{createRequire as __croupierRequire}from'node:module';var require=__croupierRequire(process.execPath);";

/** What every bundle has in common, built-in or not. Dropping white space drops comments and their paths too. */
export const BUNDLE_OPTIONS = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  legalComments: 'none',
  logLevel: 'silent',
} as const satisfies BuildOptions;

/** A user's scenario or policy, with its imports and the kernel. */
export interface OwnCode {
  readonly bundle: Content;
  /** The hash of what can change a row. Comments, layout, labels, and the names and places of files are no part of it. */
  readonly identity: string;
}

/** What a user's code may import, installed or not, and the file of each in dist/. */
const OUR_FILES = new Map<string, string>([
  ['croupier', 'kernel.js'],
  ...BUILT_IN_SCENARIOS.map((name) => [`croupier/${name}`, `toolkits/${name}.js`] as const),
  ...ENGINES.map((name) => [`croupier/engines/${name}`, `engines/${name}.js`] as const),
]);

const ourModules = (kernel: 'included' | 'external'): Plugin => ({
  name: OUR_SOURCES,
  setup(plugin) {
    plugin.onResolve({ filter: /^croupier($|\/)/ }, ({ path }) => {
      if (path === 'croupier' && kernel === 'external') return { external: true };
      if (OUR_FILES.has(path)) return { path: OUR_FILES.get(path), namespace: OUR_SOURCES };
      const known = [...OUR_FILES.keys()].join(', ');
      return { errors: [{ text: `There is no module ${path}. Import from one of: ${known}.` }] };
    });
    plugin.onLoad({ filter: /^/, namespace: OUR_SOURCES }, async ({ path }) => ({
      contents: await readFile(builtFile(path)),
    }));
  },
});

function adviceFor(text: string): string {
  if (text === 'Could not resolve "zod"') return ". Import z from 'croupier', which needs no install.";
  if (/^Could not resolve "[^.]/.test(text)) return '. Install the package with npm, beside your file or above it.';
  if (text.includes('".node" files'))
    return '. A native addon cannot be bundled; run that model as an external command.';
  return '';
}

/** The code, and its source map if `options` ask for one. */
async function bundle(path: string, folder: string, options: BuildOptions): Promise<{ code: string; map?: string }> {
  const files = { absWorkingDir: folder, entryPoints: [path], outfile: 'bundle.js' };
  const { outputFiles } = await build({ ...BUNDLE_OPTIONS, ...files, ...options, write: false });
  const textOf = (ending: string): string | undefined => outputFiles.find((file) => file.path.endsWith(ending))?.text;
  return { code: textOf('.js') as string, map: textOf('.map') };
}

/**
 * The bundle from which the code's identity is taken. esbuild names things after their files unless it minifies them.
 * Code can read its own functions' names, so those stay.
 */
export async function bundleForIdentity(path: string, folder: string): Promise<string> {
  const options = { minifyIdentifiers: true, keepNames: true, plugins: [ourModules('external')] };
  return (await bundle(path, folder, options)).code;
}

/** Places in errors are counted from `folder`, the study's. */
export async function bundleOwnCode(path: string, folder: string): Promise<OwnCode> {
  try {
    const options = { banner: { js: REQUIRE }, plugins: [ourModules('included')], sourcesContent: false };
    const [{ code, map }, forIdentity] = await Promise.all([
      bundle(path, folder, { ...options, sourcemap: 'external' }),
      bundleForIdentity(path, folder),
    ]);
    return { bundle: contentOf(code + MAP_MARK + map), identity: codeIdentity(forIdentity, builtIdentities().kernel) };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (errors === undefined) throw error;
    const lines = errors.slice(0, 5).map(({ location, text }) => {
      const place = location ? `${shownPath(resolve(folder, location.file))}:${location.line}` : shownPath(path);
      return `${place}: ${text}${adviceFor(text)}${location ? `\n    ${location.lineText.trim().slice(0, 120)}` : ''}`;
    });
    throw new InputError(lines.join('\n'));
  }
}
