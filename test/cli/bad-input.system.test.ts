import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { model, sandbox } from '../support/croupier.ts';

async function expectRefusal(box, words, ...pieces) {
  const { exitCode, stdout, stderr } = await box.start(words);
  for (const piece of pieces) expect(stderr).toContain(piece);
  expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
  expect([exitCode, stdout, existsSync(box.path('runs'))]).toEqual([2, '', false]);
}

const locality = (...lines) => ['scenario: locality', ...lines].join('\n');
const laughs = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);

test.each([
  ['an unknown key', locality('replicatons: 5'), 's.yaml:2', '"replicatons"', 'Did you mean "replications"?'],
  ['an unknown scenario', 'seed: 1\nscenario: localty', 's.yaml:2', '"localty"', 'Did you mean "locality"?'],
  ['no scenario', 'seed: 1', 's.yaml:1', 'scenario: locality'],
  ['an empty file', '', 'names no scenario'],
  ['an unknown parameter', locality('params:', '  load: 0.5', '  server: 5'), 's.yaml:4', 'Did you mean "servers"?'],
  [
    'an unknown policy',
    locality('sweep:', '  policy:', '    - fifo', '    - balanced-panda'),
    's.yaml:5',
    'Did you mean "balanced-pandas"?',
  ],
  [
    'an unknown policy in exclude',
    locality('sweep: { policy: [fifo, priority] }', 'exclude: [{ policy: fifi }]'),
    's.yaml:3',
    'Did you mean "fifo"?',
  ],
  [
    'a value out of range late in a range',
    locality('sweep:', '  hotFraction: { from: 0.8, to: 1.2, step: 0.2 }'),
    's.yaml:3',
    'hotFraction is 1.2',
    'from 0 to 1',
  ],
  ['values that clash at one point', locality('sweep:', '  servers: [100, 105]'), 's.yaml:3', '105', 'racks'],
  [
    'a point that would never finish',
    'scenario: checkpoint\nparams: { policy: none, mtbf: 3600 }',
    's.yaml:2',
    'maxAttempts',
  ],
  ['a fraction for a count', locality('params: { racks: 2.5 }'), 'racks is 2.5', 'whole number'],
  ['a list under params', locality('params: { load: [0.5, 0.6] }'), 'under sweep'],
  ['a decimal comma', locality('params:', '  load: 0,5'), 's.yaml:3', '"0,5"', 'decimal point'],
  ['a decimal comma inside braces', locality('params: { load: 0,5 }'), 's.yaml:2', 'decimal point'],
  [
    'a duplicate key',
    locality('params:', '  load: 0.5', '  load: 0.6'),
    's.yaml:4',
    '"load" is given twice',
    's.yaml:3',
  ],
  ['a duplicate key in another case', locality('seed: 1', 'Seed: 2'), 's.yaml:3', 'already given'],
  ['a duplicate value', locality('sweep: { load: [0.5, 0.50] }'), 's.yaml:2', 'twice'],
  [
    'a parameter both fixed and swept',
    locality('params: { load: 0.5 }', 'sweep: { load: [0.6] }'),
    's.yaml:2',
    's.yaml:3',
  ],
  ['a zero step', locality('sweep:', '  load: { from: 0.5, to: 0.9, step: 0 }'), 's.yaml:3', 'step is 0'],
  ['a backward step', locality('sweep:', '  load: { from: 0.9, to: 0.5, step: 0.1 }'), 's.yaml:3', 'Swap from and to'],
  [
    'thousands separators in a list',
    'scenario: checkpoint\nsweep: { mtbf: [43,200, 86,400] }',
    's.yaml:2',
    '43,200 is ambiguous: it may be the one number 43200',
  ],
  [
    'decimal commas in a list',
    'scenario: checkpoint\nsweep: { checkpointCost: [1,5, 2,25] }',
    '1,5 is ambiguous: it may be the one number 1.5',
  ],
  [
    'a thousands separator in a list of one',
    'scenario: checkpoint\nsweep: { restartCost: [10,000] }',
    '10,000 is ambiguous: it may be the one number 10000',
  ],
  ['a list without brackets', locality('sweep:', '  policy: fifo, priority'), 's.yaml:3', 'in brackets'],
  ['a unit', 'scenario: checkpoint\nparams: { mtbf: 6h }', '"6h"', 'converted to s'],
  ['a parameter at the top', locality('load: 0.5'), 's.yaml:2', 'under params'],
  ['a longer word for params', locality('parameters: { load: 0.5 }'), 'Did you mean "params"?'],
  ['a colon without its space', locality('params:', '  load:0.5'), 'load: 0.5, with a colon and a space'],
  ['an empty axis', locality('sweep: { load: [] }'), 'no values'],
  ['a seed that would be rounded', locality('seed: 9007199254740993'), 's.yaml:2', '9007199254740993 would be rounded'],
  ['a fractional seed', locality('seed: 1.5'), 'seed is 1.5', 'whole number'],
  ['no replications', locality('replications: 0'), 'replications is 0'],
  ['a percentage for the confidence', locality('confidence: 95'), 'confidence is 95', '0.95'],
  [
    'a baseline that is not swept',
    locality('sweep: { policy: [fifo, priority] }', 'compare: { baseline: priorty }'),
    's.yaml:3',
    'Did you mean "priority"?',
  ],
  [
    'a comparison of nothing',
    locality('sweep: { load: [0.5, 0.6] }', 'compare: { by: policy }'),
    's.yaml:3',
    'compare by one of: load',
  ],
  ['exclusions that leave nothing', locality('exclude: [{ load: 0.9 }]'), 'leaves no point'],
  ['a vast range', locality('sweep: { load: { from: 0.1, to: 0.9, step: 1e-300 } }'), 's.yaml:2', 'limit is 1,000,000'],
  [
    'a vast grid',
    locality(
      'sweep:',
      ...['load', 'rackDelay', 'exploration'].map((name) => `  ${name}: { from: 0.1, to: 0.9, count: 101 }`),
    ),
    '1,030,301 points',
  ],
  ['broken YAML', locality('sweep: { load: [0.5, 0.6 }'), 's.yaml:2', 'not valid YAML'],
  ['a tab', locality('params:', '\tload: 0.5'), 's.yaml:3', 'spaces'],
  ['aliases that multiply', locality('a0: &a0 [1]', ...laughs), 'alias'],
  ['an alias inside itself', locality('params: &p { load: *p }'), 's.yaml:2', '*p'],
  ['deep nesting', locality(`params: ${'['.repeat(20_000)}${']'.repeat(20_000)}`), 'nested'],
  ['UTF-16', Buffer.from('\uFEFFscenario: locality', 'utf16le'), 'Save it as UTF-8'],
  [
    'a missing workflow',
    'scenario: workflow\nparams:\n  workflow: nowhere.xml',
    's.yaml:3',
    'nowhere.xml',
    'no such file',
  ],
  ['a missing scenario file', 'scenario: ./nowhere.ts', 's.yaml:1', 'nowhere.ts'],
])('%s is refused before any work', (_, study, ...pieces) =>
  expectRefusal(sandbox({ 's.yaml': study }), 'run s.yaml', ...pieces),
);

test.each([
  ['run missing.yaml', 'missing.yaml', 'no such file'],
  ['run s.yaml --set mtfb=5', '--set mtfb', 'Did you mean "mtbf"?'],
  ['run s.yaml --set mtbf=-5', '--set mtbf', 'mtbf is "-5"'],
  ['run s.yaml --set mtbf', 'name=value'],
  ['run s.yaml --seed 9007199254740993', '--seed', '9007199254740993'],
  ['run s.yaml --threads 0', '--threads', 'whole number'],
  ['run s.yaml --thread 2', '--threads'],
  ['run s.yaml --out s.yaml', 's.yaml is a file'],
  ['run s.yaml --out s.yaml/inside', 'Cannot write to s.yaml/inside'],
  ['run s.yaml --redis http://localhost', 'redis://'],
  ['run s.yaml --set replications=5', '--replications'],
  ['run model.ts', 'croupier init model.ts'],
  ['report .', 'is not a run', 'no run.json'],
  ['export nowhere', 'is not a run', 'no such folder'],
  ['export . --table rows', 'summary, replications, comparisons'],
  ['init checkpoints', 'Did you mean "checkpoint"?'],
  ['worker', 'CROUPIER_REDIS_URL'],
  ['rnu s.yaml', 'Did you mean run?'],
])('"%s" is refused', (words, ...pieces) =>
  expectRefusal(sandbox({ 's.yaml': 'scenario: checkpoint' }), words, ...pieces),
);

test('a malformed workflow is named with its line and its place in the study', () => {
  const box = sandbox({
    's.yaml': 'scenario: workflow\nparams: { workflow: w.csv }',
    'w.csv': 'id,runtime,parents\na,1,\nb,soon,a\n',
  });
  return expectRefusal(box, 'run s.yaml', 'w.csv:3', 'soon', 's.yaml:2');
});

test.each([
  ['a syntax error', 'const a = 1;\nconst b = ;', 'm.ts:2'],
  [
    'an async check',
    model('metrics: { x: {} }, async check() {}, run: () => ({ x: 1 })'),
    'check',
    'must not be async',
  ],
  ['no default export', 'export const a = 1;', 'export default defineScenario'],
  ['a throw while loading', "throw new Error('no licence');", 'no licence'],
  [
    'a misspelt option',
    model('metrics: { x: { steadystate: true } }, run: () => ({ x: 1 })'),
    'metrics.x',
    'steadystate',
  ],
  [
    'a default that JSON would lose',
    model('params: z.object({ cap: z.number().default(Infinity) }), metrics: { x: {} }, run: () => ({ x: 1 })'),
    'cap',
    'Infinity',
  ],
  [
    'a parameter with no value',
    model('params: z.object({ rate: z.number() }), metrics: { x: {} }, run: () => ({ x: 1 })'),
    'rate has no default',
  ],
])('a scenario with %s is refused', (_, source, ...pieces) =>
  expectRefusal(sandbox({ 's.yaml': 'scenario: ./m.ts', 'm.ts': source }), 'run s.yaml', ...pieces),
);

test.each(['summary.csv', 'results.jsonl', 'run.json'])(
  "a folder with someone else's %s is left as it was",
  async (name) => {
    const box = sandbox({ 's.yaml': 'scenario: checkpoint', [`mine/${name}`]: '{"precious":true}' });
    await expectRefusal(box, 'run s.yaml --out mine', 'mine is not a run');
    expect([readdirSync(box.path('mine')), box.read(`mine/${name}`)]).toEqual([[name], '{"precious":true}']);
  },
);
