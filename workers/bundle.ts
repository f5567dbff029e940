import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapping } from 'node:module';
import { type Content, contentOf, hashOf } from '../support/content.ts';
import { builtFile } from '../support/installation.ts';

/** A user's bundle ends with this and its source map. */
export const MAP_MARK = '\n//# map ';
/** The sources that are Croupier's own begin with this. */
export const OUR_SOURCES = 'croupier';

const FRAMES = /croupier-([0-9a-f]{32})\.js:(\d+):(\d+)/g;

/** By the hash of the bundle. A map is parsed only when an error needs it. */
const maps = new Map<string, string | SourceMap>();

export function builtInBundle(name: string): Content {
  return contentOf(readFileSync(builtFile(`scenarios/${name}.js`), 'utf8'));
}

/** Names this installation's code. The build hashes all that it writes. */
export const buildId = (): string => readFileSync(builtFile('build-id'), 'utf8');

export const isOwnBundle = (text: string): boolean => text.includes(MAP_MARK);

let instances = 0;

/**
 * The one loader: a bundle is a self-contained ES module whose default export is a scenario or a policy. With `afresh`,
 * the module is evaluated again even if this thread has imported it before.
 */
export async function importBundle<Exported>(text: string, afresh = false): Promise<Exported | undefined> {
  const hash = hashOf(text);
  const mark = text.lastIndexOf(MAP_MARK);
  if (mark >= 0) maps.set(hash, text.slice(mark + MAP_MARK.length));
  // Without a name, every stack frame would quote the whole data URL.
  const named = `${mark < 0 ? text : text.slice(0, mark)}\n//# sourceURL=croupier-${hash}.js`;
  const instance = afresh ? ++instances : 0;
  const module = await import(`data:text/javascript;base64,${Buffer.from(named).toString('base64')}#${instance}`);
  return module.default;
}

function sourceOf([, hash, line, column]: RegExpMatchArray): string | undefined {
  let map = maps.get(hash);
  if (typeof map === 'string') map = new SourceMap(JSON.parse(map));
  if (map === undefined) return undefined;
  maps.set(hash, map);
  const { originalSource, originalLine } = map.findEntry(Number(line) - 1, Number(column) - 1) as SourceMapping;
  if (originalSource === undefined || originalSource.startsWith(`${OUR_SOURCES}:`)) return undefined;
  return `${originalSource}:${originalLine + 1}`;
}

/** Where in the user's own files an error arose, as 'model.ts:12', counted from the study's folder. */
export function placeOf(error: unknown): string | undefined {
  if (maps.size === 0 || !(error instanceof Error)) return undefined;
  const places = [...String(error.stack).matchAll(FRAMES)].flatMap((frame) => sourceOf(frame) ?? []);
  return places.find((place) => !place.includes('node_modules/')) ?? places[0];
}
