import { expect, onTestFinished, test } from 'vitest';
import { SupervisedProcess } from '../../support/supervised-process.ts';

const node = (script, supervision) => new SupervisedProcess(process.execPath, ['-e', script], {}, supervision);

test('every message that a child sends before it dies is heard', async () => {
  const heard = [];
  const script = `process.once('message', (count) => {
    for (let at = 1; at < count; at++) process.send(at);
    process.send(count, () => process.kill(process.pid, 'SIGKILL'));
  })`;
  const child = node(script, { onMessage: (message) => heard.push(message) });
  child.send(50);
  expect(await child.ended).toMatchObject({ signal: 'SIGKILL' });
  expect(heard).toEqual(Array.from({ length: 50 }, (_, at) => at + 1));
  expect(child.alive).toBe(false);
});

test('a process that has left the group and holds the output open does not hold up the end', async () => {
  const script = `const stray = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'inherit' });
    console.log(stray.pid);
    stray.unref();`;
  const { stdout, exitCode } = await node(script).ended;
  expect(stdout).toMatch(/^[1-9]\d+$/);
  onTestFinished(() => void process.kill(Number(stdout)));
  expect(exitCode).toBe(0);
});

test('a program that cannot start ends with the reason', async () => {
  const child = new SupervisedProcess('./no-such-program', [], {}, { watchdog: true, onMessage() {} });
  expect(child.alive).toBe(false);
  expect(await child.ended).toMatchObject({ code: 'ENOENT' });
});
