import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type BuildFailure, type BuildOptions, build, type Plugin } from 'esbuild';
import { type Content, contentOf, hashOf } from '../../support/content.ts';
import { InputError } from '../../support/errors.ts';
import { BUILT_IN_SCENARIOS, builtFile } from '../../support/installation.ts';
import { shownPath } from '../../support/paths.ts';
import { MAP_MARK, OUR_SOURCES } from '../../workers/bundle.ts';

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
  /** The hash of the code alone: it does not change with comments, layout, or the names and places of files. */
  readonly identity: string;
}

/** Inside a user's code, `croupier` is the kernel and `croupier/locality` that scenario's toolkit, installed or not. */
const OUR_MODULES: Plugin = {
  name: OUR_SOURCES,
  setup(plugin) {
    plugin.onResolve({ filter: /^croupier($|\/)/ }, ({ path }) => {
      const toolkit = path.slice('croupier/'.length);
      if (path === 'croupier') return { path: 'kernel.js', namespace: OUR_SOURCES };
      if (BUILT_IN_SCENARIOS.includes(toolkit)) return { path: `toolkits/${toolkit}.js`, namespace: OUR_SOURCES };
      const known = ['croupier', ...BUILT_IN_SCENARIOS.map((name) => `croupier/${name}`)];
      return { errors: [{ text: `There is no module ${path}. Import from one of: ${known.join(', ')}.` }] };
    });
    plugin.onLoad({ filter: /^/, namespace: OUR_SOURCES }, async ({ path }) => ({
      contents: await readFile(builtFile(path)),
    }));
  },
};

function adviceFor(text: string): string {
  if (text === 'Could not resolve "zod"') return ". Import z from 'croupier', which needs no install.";
  if (/^Could not resolve "[^.]/.test(text)) return '. Install the package with npm, beside your file or above it.';
  if (text.includes('".node" files'))
    return '. A native addon cannot be bundled; run that model as an external command.';
  return '';
}

/** Places in errors are counted from `folder`, the study's. */
export async function bundleOwnCode(path: string, folder: string): Promise<OwnCode> {
  const options = {
    ...BUNDLE_OPTIONS,
    absWorkingDir: folder,
    entryPoints: [path],
    outfile: 'bundle.js',
    write: false as const,
    banner: { js: REQUIRE },
    plugins: [OUR_MODULES],
  };
  try {
    const [readable, nameless] = await Promise.all([
      build({ ...options, sourcemap: 'external', sourcesContent: false }),
      // esbuild names things after their files unless it minifies them. Code can read its own functions' names, so those stay.
      build({ ...options, minifyIdentifiers: true, keepNames: true }),
    ]);
    const [map, code] = ['.map', '.js'].map(
      (ending) => readable.outputFiles.find(({ path }) => path.endsWith(ending))?.text,
    );
    return {
      bundle: contentOf(code + MAP_MARK + map),
      identity: hashOf(nameless.outputFiles[0].text),
    };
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
