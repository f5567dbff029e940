/** Results go to standard output; progress and messages go to standard error. */
import { printable } from '../support/wording.ts';
import { withoutSecrets } from './secrets.ts';

/** The exit statuses besides 0, and 1 for a failed gate. */
export const EXIT = { badInput: 2, incomplete: 3 } as const;

export function say(message: string): void {
  process.stderr.write(`${printable(withoutSecrets(message))}\n`);
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** '45 s', '3 min 20 s', '5 h 2 min' or '12 days'. */
export function duration(seconds: number): string {
  const whole = Math.max(1, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  if (whole < 172_800) return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
  return `${Math.round(whole / 86_400)} days`;
}
