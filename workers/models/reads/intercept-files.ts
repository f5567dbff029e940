/** Replaces the functions of node:fs in this thread by ones that first say which path they are about to use. */
import childProcess from 'node:child_process';
import fs from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { THREAD_ENVIRONMENT } from './environment.ts';
import type { Reads } from './reads.ts';

type Call = (...values: unknown[]) => unknown;

const { existsSync, readdirSync } = fs;
const { O_APPEND, O_TRUNC, O_WRONLY } = fs.constants;

/** A proxy keeps the function's own properties, such as the one that `promisify` looks for. */
function replace(owner: object, name: string, around: (call: Call, values: unknown[]) => unknown): void {
  const members = owner as Record<string, Call | undefined>;
  const original = members[name];
  if (original === undefined) return;
  members[name] = new Proxy(original, {
    apply: (target, self, values) => around((...given) => Reflect.apply(target, self, given), values),
  });
}

function before(owner: object, name: string, observe: (...values: unknown[]) => void): void {
  replace(owner, name, (call, values) => {
    observe(...values);
    return call(...values);
  });
}

/** `name` is a function of node:fs in its callback, synchronous and promise forms. */
function beforeEachForm(name: string, observe: (...values: unknown[]) => void): void {
  before(fs, name, observe);
  before(fs, `${name}Sync`, observe);
  before(fs.promises, name, observe);
}

/** Also hears what each form gives when it succeeds. */
function afterEachForm(name: string, observe: (result: unknown, values: unknown[]) => void): void {
  const heard = (result: unknown, values: unknown[]): unknown => {
    observe(result, values);
    return result;
  };
  replace(fs, `${name}Sync`, (call, values) => heard(call(...values), values));
  replace(fs.promises, name, async (call, values) => heard(await call(...values), values));
  replace(fs, name, (call, values) => {
    const callback = values.at(-1);
    if (typeof callback !== 'function') return call(...values);
    return call(...values.slice(0, -1), (error: unknown, result: unknown) =>
      error ? callback(error) : callback(error, heard(result, values)),
    );
  });
}

/** A file opened with 'r+' is an input until something is written to it. */
function opensToWrite(flags: unknown): boolean {
  if (typeof flags === 'number') return (flags & (O_WRONLY | O_APPEND | O_TRUNC)) !== 0;
  return typeof flags === 'string' && /[wa]/.test(flags);
}

function foldersBelow(path: string): string[] {
  try {
    const folders = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return folders.flatMap(({ name }) => [join(path, name), ...foldersBelow(join(path, name))]);
  } catch {
    // The model's own call reports the error.
    return [];
  }
}

let current: Reads | undefined;
let intercepting = false;

function interceptFiles(): void {
  const openPaths = new Map<unknown, string | undefined>();

  function pathOf(file: unknown): string | undefined {
    if (typeof file === 'string' || Buffer.isBuffer(file)) return file.toString();
    if (file instanceof URL) return file.protocol === 'file:' ? fileURLToPath(file) : undefined;
    return openPaths.get((file as FileHandle | undefined)?.fd ?? file);
  }

  const notifier =
    (notify: (reads: Reads, path: string) => void) =>
    (file: unknown): void => {
      const path = current && pathOf(file);
      if (current && path) notify(current, path);
    };
  const read = notifier((reads, path) => reads.read(path));
  const tested = notifier((reads, path) => reads.tested(path));
  const wrote = notifier((reads, path) => reads.wrote(path, false));
  const wroteAll = notifier((reads, path) => reads.wrote(path, true));
  // A folder that was there before may hold inputs.
  const madeFolder = notifier((reads, path) => existsSync(path) || reads.wrote(path, true));
  const readBelow = notifier((reads, path) => {
    for (const folder of foldersBelow(path)) reads.read(folder);
  });

  // Streams are not listed, since they call `open`, `read` and `write`.
  for (const name of ['read', 'readv', 'readFile', 'openAsBlob']) beforeEachForm(name, read);
  for (const name of ['exists', 'access', 'stat', 'lstat', 'realpath']) beforeEachForm(name, tested);
  for (const name of ['write', 'writev', 'writeFile', 'appendFile', 'truncate', 'ftruncate', 'unlink'])
    beforeEachForm(name, wrote);
  for (const name of ['rm', 'rmdir']) beforeEachForm(name, wroteAll);
  beforeEachForm('mkdir', madeFolder);
  afterEachForm('mkdtemp', wroteAll);
  for (const name of ['readdir', 'opendir']) {
    beforeEachForm(name, (folder, options) => {
      read(folder);
      if ((options as { recursive?: boolean } | undefined)?.recursive) readBelow(folder);
    });
  }
  for (const name of ['copyFile', 'cp', 'link']) {
    beforeEachForm(name, (from, to) => {
      read(from);
      wroteAll(to);
    });
  }
  beforeEachForm('rename', (from, to) => {
    wroteAll(from);
    wroteAll(to);
  });

  beforeEachForm('open', (file, flags) => (opensToWrite(flags) ? wrote(file) : read(file)));
  afterEachForm('open', (opened, [file]) => {
    if (typeof opened === 'number') return void openPaths.set(opened, pathOf(file));
    openPaths.set((opened as FileHandle).fd, pathOf(file));
    for (const name of ['read', 'readv', 'readFile']) before(opened as FileHandle, name, () => read(file));
    for (const name of ['write', 'writev', 'writeFile', 'appendFile', 'truncate'])
      before(opened as FileHandle, name, () => wrote(file));
  });
  beforeEachForm('close', (descriptor) => openPaths.delete(descriptor));

  const startedProcess = (): void => current?.startedProcess();
  before(childProcess.ChildProcess.prototype, 'spawn', startedProcess);
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) before(childProcess, name, startedProcess);
}

/** From now on, what this thread reads is noted in `reads`, or nowhere. Only for a thread of the pool. */
export function noteReadsIn(reads: Reads | undefined): void {
  if (reads === current) return;
  if (!intercepting) interceptFiles();
  intercepting = true;
  current = reads;
  process.env = reads?.environment.variables ?? THREAD_ENVIRONMENT;
  syncBuiltinESMExports();
}
