import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shownCell } from '../../analysis/point-names.ts';
import { folderNamer } from '../../coordinator/run/screen.ts';
import { screenFor, withoutLog, withoutPlaces } from '../../support/sharing.ts';
import { shownEstimate } from '../../support/wording.ts';

test.each([
  [
    "ENOENT: no such file or directory, open '/home/ann/my (old) work/a.csv'",
    "ENOENT: no such file or directory, open '…/a.csv'",
  ],
  ['cannot read /home/ann/My Documents/a.csv or 3/4 of it', 'cannot read …/a.csv or 3/4 of it'],
  ['nothing in /home/ann.', 'nothing in …/….'],
  ['nothing in /home/ann.lee/', 'nothing in …/…'],
  ['--data=/srv/x/a.bin,/srv/y/b.bin', '--data=…/a.bin,…/b.bin'],
  ['PATH=/opt/x/bin:/opt/y/bin', 'PATH=…/…:…/…'],
  ['at file:///home/ann/m.js:3:4', 'at …/m.js:3:4'],
  ['cc -I/home/ann/include [/home/ann/m.c]', 'cc -I…/… […/m.c]'],
  ['in ~/work/a.csv and /scratch', 'in …/a.csv and …/…'],
  ['in C:\\Users\\ann\\a.csv', 'in …/a.csv'],
  ['\u001b[1;31m/home/ann/a.csv', '\u001b[1;31m…/a.csv'],
  ['in $HOME/work/a.csv or $PWD/data.csv', 'in $HOME…/a.csv or $PWD/data.csv'],
  ['in /données/été/a.csv', 'in …/a.csv'],
  ['cannot reach postgres://ann:pw@db.internal:5432/x?ssl=1, so it stops', 'cannot reach postgres://…, so it stops'],
])('a message loses its places: %s', (message, shown) => expect(withoutPlaces(message)).toBe(shown));

test.each([
  '10 MB/s and 2 /s',
  'a / b, (a + b)/c and 1/2',
  'data/a.csv, ./a.csv and ../b/c.csv',
  'a /24 network',
  'M/G/1',
  '</b>',
])('what is no absolute path stays: %s', (text) =>
  expect([withoutPlaces(text), shownCell(text)]).toEqual([text, text]),
);

test('no folder of a path is left, wherever in a message or a value it stands', () => {
  const folders = fc.array(fc.stringMatching(/^zq[\w.@+=-]{0,8}$/), { minLength: 1, maxLength: 5 });
  const around = fc.constantFrom('', ' ', '=', ': ', '"', "'", '(', '[', ',', '`', '\n', 'file://');
  const property = fc.property(folders, around, (names, before) => {
    const text = `${before}/${names.join('/')}/a.csv${/['"`]/.test(before) ? before : ' ends'}`;
    for (const shown of [withoutPlaces(text), shownCell(text)]) expect(shown).toMatch(/^[^z]*a\.csv[^z]*$/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('values that lose their folders, their credentials or their ends stay distinct', () => {
  const long = 'x'.repeat(100_000);
  const shown = ['/a/x/in', '/b/x/in', `${long}1`, `${long}2`, 'https://ann:pw@example.org/a?key=k'].map(shownCell);
  expect(new Set(shown).size).toBe(5);
  expect(shown.map((text) => text.replace(/ #[0-9a-f]{6}$/, ''))).toEqual([
    '…/in',
    '…/in',
    `${'x'.repeat(200)}…`,
    `${'x'.repeat(200)}…`,
    'https://…@example.org/a?…',
  ]);
});

test('a known value is hidden wherever it stands, and a short one only as a word', () => {
  const screen = screenFor(
    new Map([
      ['annie', '$USER'],
      ['s3cr3t-t0k3n', '$TOKEN'],
      ['/home/a, b (c)', '$PWD'],
      ['0123456789'.repeat(9), '$LONG'],
    ]),
  );
  expect(screen('annie, not nannies, sent Bearer_s3cr3t-t0k3n from /home/a, b (c)/study/m.ts')).toBe(
    '$USER, not nannies, sent Bearer_$TOKEN from …/m.ts',
  );
  expect(screen(`cut at ${'0123456789'.repeat(4)}…`)).toBe('cut at $LONG…');
});

test.each([
  ['the command exited with status 1\nIts last output:\n  at m.py:3', 'the command exited with status 1'],
  [
    'outlasted the timeout of 1 s (its last output: a (b)), also when it was tried alone',
    'outlasted the timeout of 1 s',
  ],
  ['too long\nat ../../home/ann/m.ts:12', 'too long\nat m.ts:12'],
])("a mishap loses the program's log: %j", (message, shown) => expect(withoutLog(message)).toBe(shown));

test('runs in absolute folders are named by as little as tells them apart', () => {
  expect(['/home/ann/mon/s', '/home/ann/tue/s'].map(folderNamer(['/home/ann/mon/s', '/home/ann/tue/s/']))).toEqual([
    'mon/s',
    'tue/s',
  ]);
  expect(['/home/ann/nights/mon/s', 'runs/s'].map(folderNamer(['/home/ann/nights', 'runs/s']))).toEqual([
    'nights/mon/s',
    'runs/s',
  ]);
});

test('any estimate can be shown, from the least double to the greatest', () => {
  const ends = fc.tuple(...new Array(3).fill(fc.double({ noNaN: true, noDefaultInfinity: true })));
  const property = fc.property(ends, (values) => {
    const [low, mean, high] = values.toSorted((a, b) => a - b);
    const { value, interval } = shownEstimate(mean, low, high);
    expect(`${value} ${interval}`).toMatch(/^([-−+\d.,e]+ ){2}to [-−+\d.,e]+$/);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
