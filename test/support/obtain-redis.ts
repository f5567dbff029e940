// Finds Redis's real programs for the tests. For one that is not on the PATH, it unpacks the system's own packages
// into .cache/, which needs no root.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import { unpackWithApt } from './apt.ts';

const home = resolve('.cache/redis');
const [bin, root] = [join(home, 'bin'), join(home, 'root')];

const works = async (program) => (await execa(program, ['--version'], { reject: false })).exitCode === 0;

async function unpack(program) {
  if (!existsSync(join(root, 'usr/bin', program))) {
    console.log(`No ${program} on the PATH: unpacking one into .cache/redis`);
    await unpackWithApt(home, ['redis-server', 'redis-tools']);
  }
  mkdirSync(bin, { recursive: true });
  const libraries = ['usr/lib', 'lib']
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder)).map((name) => `$root/${folder}/${name}`));
  const launcher = `#!/bin/sh\nroot="\${0%/*}/../root"\nLD_LIBRARY_PATH="${libraries.join(':')}" exec "$root/usr/bin/${program}" "$@"\n`;
  writeFileSync(join(bin, program), launcher, { mode: 0o755 });
}

/** Leaves `program` on this process's PATH and returns its path, or throws. */
export async function obtainRedis(program = 'redis-server') {
  if (!(await works(program))) process.env.PATH = `${bin}${delimiter}${process.env.PATH}`;
  const failure = (await works(program)) ? undefined : await unpack(program).catch((error) => error.message);
  if (await works(program)) return (await execa('sh', ['-c', `command -v ${program}`])).stdout;
  throw new Error(
    `The tests need a real ${program}, and could not fetch one with apt. Put it on the PATH ` +
      `("sudo apt install redis-server", "brew install redis" or "conda install -c conda-forge redis-server").\n${failure ?? ''}`,
  );
}
