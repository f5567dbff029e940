/** Batch systems send SIGUSR1 or SIGUSR2 before a time limit, often to every process of the job. */
import inspector from 'node:inspector';

export const WARNING_SIGNALS = ['SIGUSR1', 'SIGUSR2'] as const;

export type WarningSignal = (typeof WARNING_SIGNALS)[number];

/** Node's options that open a debugger on purpose. Editors open theirs from a script that they preload. */
const DEBUGGING = /--inspect(?!-port)|--require/;
/** Node acts on a signal in another thread, and the debugger opens a moment later. */
const SETTLE_MS = 50;

/**
 * Replaces Node's defaults: SIGUSR1 would open a debugger, through which any user of the machine can run code, and
 * SIGUSR2 would end the process. Every process of ours calls this as it starts. The library does not, since the
 * signals of its process belong to the user's script.
 */
export function onWarningSignal(listener: (name: WarningSignal) => void = () => {}): void {
  for (const name of WARNING_SIGNALS) process.on(name, () => listener(name));
  if (DEBUGGING.test([...process.execArgv, process.env.NODE_OPTIONS].join(' '))) return;
  // A SIGUSR1 that came while Node was starting has opened the debugger already. Node 20 has no option against that.
  setTimeout(() => {
    if (inspector.url() === undefined) return;
    inspector.close();
    listener('SIGUSR1');
  }, SETTLE_MS).unref();
}
