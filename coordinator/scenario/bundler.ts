import { readFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { type BuildFailure, type BuildOptions, build } from 'esbuild';
import { type Content, contentOf } from '../../workers/content.ts';
import { InputError } from '../../workers/errors.ts';
import { builtFile } from '../../workers/installation.ts';
import { shownPath } from '../paths.ts';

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

/** Bundles a user's scenario with its imports and the kernel. The text does not depend on where the folder lies. */
export async function bundleOwnScenario(path: string): Promise<Content> {
  const folder = dirname(path);
  try {
    const { outputFiles } = await build({
      ...BUNDLE_OPTIONS,
      absWorkingDir: folder,
      entryPoints: [`./${basename(path)}`],
      write: false,
      banner: { js: REQUIRE },
      plugins: [
        {
          name: 'croupier',
          setup(plugin) {
            plugin.onResolve({ filter: /^croupier$/ }, () => ({ path: 'kernel', namespace: 'croupier' }));
            plugin.onLoad({ filter: /^/, namespace: 'croupier' }, async () => ({
              contents: await readFile(builtFile('kernel.js')),
            }));
          },
        },
      ],
    });
    return contentOf(outputFiles[0].text);
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (errors === undefined) throw error;
    const lines = errors.slice(0, 5).map(({ location, text }) => {
      const place = location ? `${shownPath(resolve(folder, location.file))}:${location.line}` : shownPath(path);
      const advice = text === 'Could not resolve "zod"' ? ". Import z from 'croupier', which needs no install." : '';
      return `${place}: ${text}${advice}${location ? `\n    ${location.lineText.trim().slice(0, 120)}` : ''}`;
    });
    throw new InputError(lines.join('\n'));
  }
}
