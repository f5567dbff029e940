/** Builds the code of scenarios/: the kernel, the built-in scenarios, their toolkits and the engines. */
import { readFile, writeFile } from 'node:fs/promises';
import { type BuildOptions, type BuildResult, build, type Plugin } from 'esbuild';
import { BUNDLE_OPTIONS } from '../coordinator/scenario/bundler.ts';
import { codeIdentity } from '../coordinator/scenario/identity/code-identity.ts';
import { hashOf } from '../support/content.ts';
import { BUILT_IN_SCENARIOS, ENGINES } from '../support/installation.ts';

const KERNEL_INDEX = 'scenarios/kernel/index.ts';

/** The modules that users import besides the kernel: the file of each in dist/, and its source, with no endings. */
export const PUBLIC_MODULES: Record<string, string> = Object.fromEntries([
  ...BUILT_IN_SCENARIOS.map((name) => [`toolkits/${name}`, `scenarios/${name}/toolkit`]),
  ...ENGINES.map((name) => [`engines/${name}`, `scenarios/engines/${name}/index`]),
]);

/** Leaves the matching imports in the bundle, under the name that a user would write. */
const importing = (filter: RegExp, publicName: (path: string) => string): Plugin => ({
  name: 'public names',
  setup: (plugin) =>
    plugin.onResolve({ filter }, ({ path, kind }) =>
      kind === 'entry-point' ? undefined : { path: publicName(path), external: true },
    ),
});

const importingKernel = importing(/\/kernel\/index\.ts$/, () => 'croupier');
const importingEngines = importing(
  /\/engines\/\w+\/index\.ts$/,
  (path) => `croupier/engines/${path.split('/').at(-2)}`,
);

async function textOf(entry: string, options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({ ...BUNDLE_OPTIONS, ...options, entryPoints: [entry], write: false });
  return outputFiles[0].text;
}

/** The bundle from which a built-in scenario's identity is taken. Minified names keep paths out of it. */
export const builtInForIdentity = (name: string): Promise<string> =>
  textOf(`scenarios/${name}/index.ts`, { minifyIdentifiers: true, plugins: [importingKernel] });

/** Writes what `builtIdentities` reads. */
async function writeIdentities(): Promise<void> {
  const kernel = {
    withZod: hashOf(await readFile('dist/kernel.js', 'utf8')),
    withoutZod: hashOf(await textOf(KERNEL_INDEX, { minify: true, external: ['zod'] })),
  };
  const scenarios: Record<string, string> = {};
  for (const name of BUILT_IN_SCENARIOS) scenarios[name] = codeIdentity(await builtInForIdentity(name), kernel);
  await writeFile('dist/identities.json', JSON.stringify({ kernel, scenarios }));
}

export async function buildScenarios(): Promise<BuildResult<{ metafile: true }>[]> {
  // Minified names keep this machine's paths out of the text, by whose hash a worker knows it.
  const options = { ...BUNDLE_OPTIONS, minify: true, outdir: 'dist', metafile: true } as const;
  const scenarios = BUILT_IN_SCENARIOS.map((name) => [`scenarios/${name}`, `scenarios/${name}/index.ts`]);
  const selfContained = await build({
    ...options,
    entryPoints: { kernel: KERNEL_INDEX, ...Object.fromEntries(scenarios) },
  });
  // These import the kernel and the engines, so that a user's bundle holds only one of each.
  const forUsers = await build({
    ...options,
    entryPoints: Object.entries(PUBLIC_MODULES).map(([out, source]) => ({ in: `${source}.ts`, out })),
    plugins: [importingKernel, importingEngines],
  });
  await writeIdentities();
  return [selfContained, forUsers];
}
