import { InvalidArgumentError } from 'commander';
import type { Render } from '../analysis/figures/spec.ts';
import { say } from './output.ts';

/** Reads `--page`. */
export function pageName(path: string): string {
  if (/\.html?$/i.test(path)) return path;
  throw new InvalidArgumentError("A page's name must end in .html.");
}

type SavePage = (build: (render: Render) => Promise<string>) => Promise<void>;

/** Checks the place before any work is done, and returns what draws the page and writes it there. */
export async function reservePage(path: string, kind: 'comparison' | 'history'): Promise<SavePage> {
  const [{ withRenderer }, { outputFile, writeOutput }] = await Promise.all([
    import('../coordinator/results/side-threads.ts'),
    import('../coordinator/store/output-file.ts'),
  ]);
  const file = outputFile(path, '--page', [kind]);
  return async (build) => {
    await writeOutput(file, [await withRenderer(build)]);
    say(`Page: ${path}`);
  };
}
