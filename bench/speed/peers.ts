/** The programs in bench/yardsticks. Each prints its rates as JSON. */
import { join } from 'node:path';
import { execa } from 'execa';
import { installedFile } from '../../support/installation.ts';

export class MissingPeer extends Error {}

export type Peer = <Answer>(...words: (string | number)[]) => Promise<Answer>;

const PYTHON = process.env.PYTHON ?? 'python3';

const yardstick = (name: string): string => installedFile(join('bench/yardsticks', name));

const peer =
  (program: string, ...first: string[]): Peer =>
  async (...words) =>
    JSON.parse((await execa(program, [...first, ...words.map(String)])).stdout);

/** `packages` are Debian's names for what it needs. */
export async function compiled(folder: string, name: string, packages: string, ...flags: string[]): Promise<Peer> {
  const program = join(folder, name);
  await execa('g++', ['-std=c++17', '-O2', '-o', program, yardstick(`${name}.cpp`), ...flags]).catch(() => {
    throw new MissingPeer(`${name}.cpp does not compile. On Debian or Ubuntu: apt-get install ${packages}`);
  });
  return peer(program);
}

export async function python(script: string, ...modules: string[]): Promise<Peer> {
  await execa(PYTHON, ['-c', `import ${modules.join(', ')}`]).catch(() => {
    throw new MissingPeer(
      `${script} needs: ${PYTHON} -m pip install ${modules.join(' ')}. PYTHON=/path/to/python chooses another Python.`,
    );
  });
  return peer(PYTHON, yardstick(script));
}
