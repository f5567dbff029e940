/** A model's own `process.env`, which notes the variables that the model asks for. */
import { hashOf } from '../../../support/content.ts';

/** As this thread was given it. */
export const THREAD_ENVIRONMENT = process.env;

/** A shorter value, such as 1 or true, would be found in messages that have nothing to do with it. */
const MIN_CONCEALED_LENGTH = 6;

export function variableState(name: string): string {
  return Object.hasOwn(THREAD_ENVIRONMENT, name) ? hashOf(`${name}=${THREAD_ENVIRONMENT[name]}`) : 'unset';
}

type Trap = (...values: never[]) => unknown;

/** Whether `trap` was reached from Node's own code, as when the console looks up its colours. */
function isCalledByNode(trap: Trap): boolean {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const trace = { stack: [] as NodeJS.CallSite[] };
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: NodeJS.CallSite[]) => sites, stackTraceLimit: 3 });
  Error.captureStackTrace(trace, trap);
  // Functions of the language, such as Reflect.get, have no file.
  const file = trace.stack.map((site) => site.getFileName()).find(Boolean);
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return file?.startsWith('node:') ?? false;
}

export class Environment {
  /** Stands in for `process.env`. What the model assigns stays in here, where no other model finds it. */
  readonly variables: NodeJS.ProcessEnv;
  private readonly values: NodeJS.ProcessEnv = { ...THREAD_ENVIRONMENT };
  /** The variables that need no further notice: those that the model has read or assigned. */
  private readonly known = new Set<string>();
  /** The name of each value that the model has seen. */
  private readonly seen = new Map<string, string>();
  /** What has been read since the model listed the names, which may turn out to be a copy of them all. */
  private afterListing?: Set<string>;

  constructor(private readonly onRead: (name: string) => void) {
    const traps = {
      get: (values, name): unknown => {
        this.onAsked('value', name, traps.get);
        return Reflect.get(values, name);
      },
      has: (values, name): boolean => {
        this.onAsked('presence', name, traps.has);
        return Reflect.has(values, name);
      },
      getOwnPropertyDescriptor: (values, name): PropertyDescriptor | undefined => {
        this.onAsked('presence', name, traps.getOwnPropertyDescriptor);
        return Reflect.getOwnPropertyDescriptor(values, name);
      },
      ownKeys: (values): (string | symbol)[] => {
        this.endListing();
        if (!isCalledByNode(traps.ownKeys)) this.afterListing = new Set();
        return Reflect.ownKeys(values);
      },
      set: (values, name: string, value) => {
        this.known.add(name);
        values[name] = String(value);
        this.see(name);
        return true;
      },
    } satisfies ProxyHandler<NodeJS.ProcessEnv>;
    this.variables = new Proxy(this.values, traps);
  }

  /** A model that listed the names and went on to read most of them made a copy. One that read a few chose those. */
  endListing(): void {
    const names = this.afterListing;
    if (names === undefined) return;
    this.afterListing = undefined;
    const unknown = Object.keys(this.values).filter((name) => !this.known.has(name));
    if (names.size <= unknown.length / 2) for (const name of names) this.note(name);
  }

  /** Puts `$NAME` in the place of each value that the model has seen, also where it is quoted or part of a URL. */
  conceal(text: string): string {
    const names = new Map<string, string>();
    for (const [value, name] of this.seen) {
      const forms = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(Buffer.from(value).toString())];
      for (const form of forms) names.set(form, name);
    }
    if (names.size === 0) return text;
    const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
    const pattern = longestFirst.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
    return text.replace(new RegExp(pattern, 'g'), (form) => `$${names.get(form)}`);
  }

  private onAsked(what: 'value' | 'presence', name: string | symbol, trap: Trap): void {
    // JSON.stringify and await ask any object for these two.
    const isProbe = name in Object.prototype || name === 'toJSON' || name === 'then';
    if (typeof name !== 'string' || this.known.has(name) || isProbe || isCalledByNode(trap)) return;
    const copied = Object.hasOwn(this.values, name) ? this.afterListing : undefined;
    // A copy reads each variable once.
    if (copied === undefined || (what === 'value' && copied.has(name))) this.note(name);
    else if (what === 'value') {
      copied.add(name);
      this.see(name);
    }
  }

  private note(name: string): void {
    this.known.add(name);
    this.see(name);
    this.onRead(name);
  }

  private see(name: string): void {
    const value = this.values[name]?.trim() ?? '';
    if (value.length >= MIN_CONCEALED_LENGTH) this.seen.set(value, name);
  }
}
