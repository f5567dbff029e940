import { execa } from 'execa';

/**
 * Runs a line of shell on `argument` when the returned function is called, or else when this thread or process ends,
 * however it ends: the shell waits for the end of a pipe that only this thread holds.
 */
function guard(line: string, argument: string): () => void {
  const options = { detached: true, cleanup: false, reject: false, stdout: 'ignore', stderr: 'ignore' } as const;
  const shell = execa(
    '/bin/sh',
    ['-c', `trap '' HUP INT TERM USR1 USR2; read _; ${line}`, 'croupier-guard', argument],
    options,
  );
  return () => shell.stdin.end();
}

export const guardGroup = (pid: number): (() => void) => guard('kill -9 "-$1"', String(pid));

export const guardFolder = (folder: string): (() => void) => guard('rm -rf -- "$1"', folder);
