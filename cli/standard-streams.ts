/** Makes a failure to write the results an error, whichever command wrote them. */
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { codeOf, reasonOf } from '../support/errors.ts';
import { EXIT, say } from './output.ts';

/** A reader such as `head` may leave early, and a terminal may close. Neither is a failure, or a reason to stop a study. */
function readerHasLeft(stream: NodeJS.WriteStream, error: unknown): boolean {
  return stream instanceof Socket && ['EPIPE', 'ECONNRESET', 'EIO'].includes(codeOf(error) ?? '');
}

export function watchStandardStreams(): void {
  // Pipes and terminals are sockets. To a file, Node makes one write call and ignores how much of it was taken.
  if (!(process.stdout instanceof Socket)) {
    (process.stdout as NodeJS.WriteStream)._write = (chunk: Buffer, _, done): void => {
      try {
        writeFileSync(1, chunk);
      } catch (error) {
        done(error as Error);
        return;
      }
      done();
    };
  }
  // Node turns a file that is too large into an error, but the lock's library would make it fatal again.
  process.on('SIGXFSZ', () => {});

  let failed = false;
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (failed || readerHasLeft(stream, error)) return;
      failed = true;
      if (stream === process.stdout)
        say(
          `Cannot write to standard output: ${reasonOf(error)}. The output is incomplete. Make room, or redirect it.`,
        );
    });
  }
  // A command may set its own status after the write has failed.
  process.on('exit', (status) => {
    if (failed && status === 0) process.exitCode = EXIT.incomplete;
  });
}
