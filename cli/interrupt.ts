import { constants } from 'node:os';
import { onWarningSignal, SIGNALLED, type WarningSignal } from '../support/signals.ts';

/** How long an orderly stop may take. The log is safe at any instant, and children end when this process does. */
const STOP_MS = 5000;

const controller = new AbortController();
let interruptible = false;
let earlyWarning: WarningSignal | undefined;

function stop(name: NodeJS.Signals): void {
  if (controller.signal.aborted) process.exit();
  process.exitCode = SIGNALLED + constants.signals[name];
  controller.abort();
  setTimeout(() => process.exit(), STOP_MS).unref();
}

// This holds for every command from the moment that it loads. One that never calls `interruption` is left to finish.
onWarningSignal((name) => {
  // A warning may arrive twice, directly and through a job's script, and must not cut an orderly stop short.
  if (interruptible && !controller.signal.aborted) stop(name);
  else earlyWarning = name;
});

/**
 * Aborts on Ctrl-C, a request to end or a batch system's warning, and sets the exit status. Ctrl-C or a request to end
 * during the orderly stop exits at once.
 */
export function interruption(): AbortSignal {
  interruptible = true;
  for (const name of ['SIGHUP', 'SIGINT', 'SIGTERM'] as const) process.on(name, () => stop(name));
  if (earlyWarning !== undefined) stop(earlyWarning);
  return controller.signal;
}
