// Where the secret comes from. secret.system.test.ts has the commands that use it.
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { InputError } from '../../support/errors.ts';
import { givenSecret, storedSecret } from '../../workers/redis/secret.ts';
import { sandbox } from '../support/croupier.ts';

const FILE = 'config/croupier/secret';
const GOOD = 'long enough to be a secret';

afterEach(() => vi.unstubAllEnvs());

function home(text, mode = 0o600) {
  const box = sandbox(text === undefined ? {} : { [FILE]: text });
  if (text !== undefined) chmodSync(box.path(FILE), mode);
  vi.stubEnv('HOME', box.folder);
  vi.stubEnv('XDG_CONFIG_HOME', box.path('config'));
  return box;
}

test('the file is made on first use, for the user alone, and is then kept', () => {
  const box = home();
  const umask = process.umask(0);
  const secret = storedSecret();
  process.umask(umask);
  expect(secret).toEqual({ text: expect.stringMatching(/^[0-9a-f]{64}$/), source: box.path(FILE) });
  expect([FILE, 'config/croupier'].map((name) => statSync(box.path(name)).mode & 0o777)).toEqual([0o600, 0o700]);
  expect(readdirSync(box.path('config/croupier'))).toEqual(['secret']);
  expect(storedSecret()).toEqual(secret);
  home();
  expect(storedSecret().text).not.toBe(secret.text);
});

test.for([undefined, '', 'relative'])('with XDG_CONFIG_HOME as %j, the file is in ~/.config', (value) => {
  const box = home();
  vi.stubEnv('XDG_CONFIG_HOME', value);
  expect(storedSecret().source).toBe(box.path('.config/croupier/secret'));
});

test('a file that the user wrote gives the same secret as the variable, whatever its line end', () => {
  home(`${GOOD}\r\n`, 0o400);
  vi.stubEnv('CROUPIER_SECRET', `${GOOD}\n`);
  expect([storedSecret().text, givenSecret(undefined, expect.unreachable).text]).toEqual([GOOD, GOOD]);
});

test('an option comes before the variable, a blank counts as none, and a short one gets a warning', () => {
  vi.stubEnv('CROUPIER_SECRET', GOOD);
  const said = [];
  expect(givenSecret('tiny', (message) => said.push(message)).text).toBe('tiny');
  expect(said).toEqual([expect.stringContaining('short enough to guess')]);
  expect(givenSecret(' ', expect.unreachable).text).toBe(GOOD);
  vi.stubEnv('CROUPIER_SECRET', ' \n');
  expect(givenSecret('', expect.unreachable)).toBeUndefined();
});

test.for([
  ['empty', '', 0o600, /is empty\. Copy it again/],
  ['blank', ' \n', 0o600, /is empty/],
  ['cut short', '3fa9', 0o600, /is damaged.*delete it/],
  ['full of zero bytes', '\0'.repeat(65), 0o600, /is damaged/],
  ['not text', Buffer.alloc(65, 0xfe), 0o600, /is damaged/],
  ['far too long', 'a'.repeat(5000), 0o600, /is damaged/],
  ['readable by all', GOOD, 0o644, /open to other users \(mode 644\).*chmod 600/],
  ['readable by the group', GOOD, 0o640, /open to other users/],
  ['writable by others', GOOD, 0o602, /open to other users/],
])('a file that is %s is refused by name, and left as it is', ([, text, mode, message]) => {
  const box = home(text, mode);
  for (const expected of [InputError, message, box.path(FILE)]) expect(storedSecret).toThrow(expected);
  expect(storedSecret).not.toThrow(GOOD);
  expect([box.read(FILE), statSync(box.path(FILE)).mode & 0o777]).toEqual([String(text), mode]);
});

test("a folder or a broken link in the file's place is refused", () => {
  mkdirSync(home().path(FILE), { recursive: true });
  expect(storedSecret).toThrow('is damaged');
  const box = home();
  mkdirSync(box.path('config/croupier'), { recursive: true });
  symlinkSync(box.path('elsewhere'), box.path(FILE));
  expect(storedSecret).toThrow('Cannot make or read');
  expect(existsSync(box.path('elsewhere'))).toBe(false);
});

// Unlike a folder without write permission, these stop root too.
test.for([
  ['a file', () => home(GOOD).path(FILE)],
  ['a relative path', () => 'nowhere'],
])('with %s as HOME, the error gives both ways out', ([, folder]) => {
  vi.stubEnv('HOME', folder());
  vi.stubEnv('XDG_CONFIG_HOME', undefined);
  expect(storedSecret).toThrow(InputError);
  expect(storedSecret).toThrow(
    /Cannot make or read the secret file .*croupier\/secret.*XDG_CONFIG_HOME.*CROUPIER_SECRET/,
  );
});
