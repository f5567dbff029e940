import { readFileSync } from 'node:fs';
import type { Scenario } from '../scenarios/kernel/index.ts';
import { type Content, contentOf } from './content.ts';
import { builtFile } from './installation.ts';

export function builtInBundle(name: string): Content {
  return contentOf(readFileSync(builtFile(`scenarios/${name}.js`), 'utf8'));
}

/** The one loader: a bundle is a self-contained ES module whose default export is a scenario. */
export async function importBundle(text: string): Promise<Scenario | undefined> {
  // Without a name, every stack frame would quote the whole data URL.
  const named = `${text}\n//# sourceURL=scenario.js`;
  const module = await import(`data:text/javascript;base64,${Buffer.from(named).toString('base64')}`);
  return module.default;
}
