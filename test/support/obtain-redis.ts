// Finds a real redis-server for the tests. Without one on the PATH, it unpacks the system's own package into
// .cache/, which needs no root.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';

const home = resolve('.cache/redis');
const bin = join(home, 'bin');

const works = async () => (await execa('redis-server', ['--version'], { reject: false })).exitCode === 0;

async function unpackWithApt() {
  const [lists, archives, root] = ['lists', 'archives', 'root'].map((name) => join(home, name));
  rmSync(home, { recursive: true, force: true });
  for (const folder of [join(lists, 'partial'), join(archives, 'partial'), root, bin])
    mkdirSync(folder, { recursive: true });
  const settings = [
    `Dir::State::Lists=${lists}`,
    `Dir::Cache=${home}`,
    `Dir::Cache::Archives=${archives}`,
    'Debug::NoLocking=1',
  ];
  const apt = (...words) => execa('apt-get', [...settings.flatMap((setting) => ['-o', setting]), ...words]);
  // One broken source fails the update, although the others may well have the package.
  await apt('update').catch(() => {});
  await apt(
    'install',
    '--download-only',
    '--reinstall',
    '--no-install-recommends',
    '--yes',
    'redis-server',
    'redis-tools',
  );
  for (const name of readdirSync(archives).filter((file) => file.endsWith('.deb'))) {
    await execa('dpkg', ['-x', join(archives, name), root]);
  }
  for (const folder of [lists, archives]) rmSync(folder, { recursive: true });
  const libraries = ['usr/lib', 'lib']
    .map((folder) => join(root, folder))
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).map((name) => `$root/${join(folder, name).slice(root.length + 1)}`));
  const launcher = `#!/bin/sh\nroot="\${0%/*}/../root"\nLD_LIBRARY_PATH="${libraries.join(':')}" exec "$root/usr/bin/redis-server" "$@"\n`;
  writeFileSync(join(bin, 'redis-server'), launcher, { mode: 0o755 });
}

/** Leaves redis-server on this process's PATH, or throws. */
export async function obtainRedis() {
  if (await works()) return;
  process.env.PATH = `${bin}${delimiter}${process.env.PATH}`;
  if (await works()) return;
  console.log('No redis-server on the PATH: unpacking one into .cache/redis');
  const failure = await unpackWithApt().catch((error) => error.message);
  if (await works()) return;
  throw new Error(
    'The tests need a real Redis, and could not fetch one with apt. Put redis-server on the PATH ' +
      `("sudo apt install redis-server", "brew install redis" or "conda install -c conda-forge redis-server").\n${failure ?? ''}`,
  );
}
