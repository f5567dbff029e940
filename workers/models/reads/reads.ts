/** What a user's model has read from outside its study: files, folders and environment variables. */
import { dirname, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../support/errors.ts';
import { tryStat } from '../../../support/text-file.ts';
import { HaltError } from '../../failure.ts';
import { Environment, variableState } from './environment.ts';
import { ABSENT, changedSince, fileState } from './file-state.ts';

const FILE = 'file ';
const VARIABLE = 'variable ';

/** Every result carries all the names, and every shard begins by looking at each. */
const MAX_NAMES = 10_000;

/** These describe the machine at this moment. /dev/shm holds ordinary files. */
const SYSTEM_PATH = /^\/(proc|sys|dev(?!\/shm\/))(\/|$)/;

/** `name` is 'file PATH' or 'variable NAME'. */
export function presentState(name: string): string {
  return name.startsWith(FILE) ? fileState(name.slice(FILE.length)) : variableState(name.slice(VARIABLE.length));
}

export class Reads {
  readonly environment = new Environment((name) => this.states.set(VARIABLE + name, variableState(name)));
  /** The state in which each name was first read. */
  private readonly states = new Map<string, string>();
  /** The names that were read again in another state. */
  private readonly changed = new Set<string>();
  /** The names in `states` by absolute path. A model may spell one path in several ways. */
  private readonly namesAt = new Map<string, string[]>();
  /** The model's own output by absolute path, and whether that includes all inside it. */
  private readonly outputs = new LRUCache<string, boolean>({ max: MAX_NAMES });
  private firstProcessMs = Infinity;

  /** A model that is loaded anew goes on reporting the files of its `earlier` self, so that the change shows. */
  constructor(earlier?: Reads) {
    for (const [absolute, names] of earlier?.namesAt ?? []) {
      this.namesAt.set(absolute, names);
      for (const name of names) this.states.set(name, presentState(name));
    }
  }

  /** The contents of a file, or the entries of a folder. */
  read(path: string): void {
    const name = FILE + path;
    const first = this.states.get(name);
    const absolute = resolve(path);
    if (first === undefined && (this.states.size > MAX_NAMES || SYSTEM_PATH.test(absolute) || this.isOutput(absolute)))
      return;
    const status = tryStat(path);
    // A file that appears after the model has started a program is taken for that program's output.
    if ((first ?? ABSENT) === ABSENT && status && changedSince(status, this.firstProcessMs)) this.wrote(path, false);
    else if (first === undefined) {
      this.states.set(name, fileState(path, status));
      this.namesAt.set(absolute, [...(this.namesAt.get(absolute) ?? []), name]);
    } else if (fileState(path, status) !== first) this.changed.add(name);
  }

  /** Only whether it exists. */
  tested(path: string): void {
    if (this.states.has(FILE + path) || tryStat(path) === undefined) this.read(path);
  }

  /** The file is written or removed. `withContents` extends that to everything inside a folder. */
  wrote(path: string, withContents: boolean): void {
    const absolute = resolve(path);
    // The entries of the folder change with it.
    for (const place of [absolute, dirname(absolute)]) {
      this.outputs.set(place, (place === absolute && withContents) || this.outputs.get(place) === true);
      for (const name of this.namesAt.get(place) ?? []) {
        this.states.delete(name);
        this.changed.delete(name);
      }
      this.namesAt.delete(place);
    }
  }

  startedProcess(): void {
    this.firstProcessMs = Math.min(this.firstProcessMs, Date.now());
  }

  /** Whether the model has read one name in two states, or more names than can be followed. */
  get mustStop(): boolean {
    return this.changed.size > 0 || this.states.size > MAX_NAMES;
  }

  /** Whether the model may hold, in its module or in what it has prepared, something that has changed since. */
  isOutdated(): boolean {
    return this.mustStop || [...this.states].some(([name, state]) => presentState(name) !== state);
  }

  /** For a shard's result. */
  report(): Record<string, string> {
    this.environment.endListing();
    if (this.states.size <= MAX_NAMES) return Object.fromEntries(this.states);
    this.namesAt.clear();
    throw new HaltError(
      'unfit',
      `The model reads more than ${MAX_NAMES.toLocaleString('en')} files and variables, too many to watch for changes. Join the data into fewer files.`,
    );
  }

  /** The same error with no value from the environment in its message. */
  conceal(error: unknown): Error {
    const stack = error instanceof Error ? error.stack : undefined;
    return Object.assign(new Error(this.environment.conceal(messageOf(error))), { stack });
  }

  private isOutput(absolute: string): boolean {
    if (this.outputs.has(absolute)) return true;
    for (let place = absolute; place !== dirname(place); place = dirname(place))
      if (this.outputs.peek(place)) return true;
    return false;
  }
}
