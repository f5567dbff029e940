// Each reader's sample as people and their programs save it again, in a path with spaces and accents.
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sandbox } from '../support/croupier.ts';
import { outcomeOf, READERS } from './readers.ts';

const TABLES = ['csv', 'tsv'];
const JSONS = ['json', 'jsonl'];
const cells = (text, change) => text.replace(/[^,\t\n]+/g, change);
const header = (text, change) => text.replace(/.*/, change);
const decimalCommas = (text, quote = '') => text.replace(/(?<![\d.])(\d+)\.(\d+)(?![\d.])/g, `${quote}$1,$2${quote}`);

/** A name, the formats that it applies to (all, if none), and the change. They can be combined, in this order. */
const VARIANTS: [string, string[] | undefined, (text: string) => string][] = [
  ['a header in capitals', ['csv'], (text) => header(text, (names) => names.toUpperCase())],
  ['keys in capitals', JSONS, (text) => text.replace(/"[^"\n]*":/g, (key) => key.toUpperCase())],
  [
    'names in capitals',
    ['xml'],
    (text) => text.replace(/<\/?\w+|\b(id|ref|link|size|runtime|file)\b/g, (name) => name.toUpperCase()),
  ],
  ['outcomes in other case', JSONS, (text) => text.replace(/"success"/i, '"sUCCESS"')],
  ['capitals', ['sql'], (text) => text.toUpperCase()],
  ['quoted numbers', JSONS, (text) => text.replace(/(?<=[:[,]\s*)-?[\d.]+(?=\s*[,}\]])/g, '"$&"')],
  ['quoted cells', TABLES, (text) => cells(text, '"$&"')],
  ['empty rows', TABLES, (text) => `${text}${text.split('\n')[0].replace(/[^,\t]/g, '')}\n\n`],
  ['semicolons', TABLES, (text) => text.replace(/[,\t]/g, ';')],
  ['a title', TABLES, (text) => `Relevé "final", 2024;\n\n${text}`],
  ['blank lines', undefined, (text) => `\n${text.replaceAll('\n', '\n\n')}`],
  ['trailing blanks', undefined, (text) => text.replaceAll('\n', '  \n')],
  ['no last line end', undefined, (text) => text.trimEnd()],
  ['Windows line ends', undefined, (text) => text.replaceAll('\n', '\r\n')],
  ['a byte-order mark', undefined, (text) => `\uFEFF${text}`],
];

const ALONE: typeof VARIANTS = [
  ['old Mac line ends', undefined, (text) => text.replaceAll('\n', '\r')],
  ['tabs', ['csv'], (text) => text.replaceAll(',', '\t')],
  ['semicolons and decimal commas', TABLES, (text) => decimalCommas(text.replace(/[,\t]/g, ';'))],
  ['quoted decimal commas', ['csv'], (text) => decimalCommas(text, '"')],
  ['a second export joined on', ['csv'], (text) => `${text}\uFEFF${text.split('\n')[0]}\n`],
];

/** What is refused, and the words that name the cause. */
const REFUSED = {
  'connection with keys in capitals': /not a connection file/,
};

const appliesTo =
  (reader) =>
  ([, formats]) =>
    formats?.includes(reader.format) ?? true;

describe.each(Object.entries(READERS))('the reader of %s', (name, reader) => {
  async function expectCleanResult(contents) {
    const clean = await outcomeOf(reader, reader.sample);
    expect(clean).toHaveProperty('result');
    expect(await outcomeOf(reader, contents)).toEqual(clean);
  }

  it.each([...VARIANTS, ...ALONE].filter(appliesTo(reader)))('takes %s', async (variant, _, change) => {
    const cause = REFUSED[`${name} with ${variant}`];
    if (cause === undefined) await expectCleanResult(change(reader.sample));
    else expect((await outcomeOf(reader, change(reader.sample))).refusal).toMatch(cause);
  });

  it('takes several of those at once', () => {
    const variants = VARIANTS.filter(appliesTo(reader)).filter(([variant]) => !REFUSED[`${name} with ${variant}`]);
    return fc.assert(
      fc.asyncProperty(fc.subarray(variants, { minLength: 2 }), (some) =>
        expectCleanResult(some.reduce((text, [, , change]) => change(text), reader.sample)),
      ),
      { seed: 1, numRuns: 12 },
    );
  });

  if (name === 'study' || name === 'connection') return;

  it('takes gzip, also with padding after it', async () => {
    await expectCleanResult(gzipSync(reader.sample));
    await expectCleanResult(Buffer.concat([gzipSync(reader.sample), Buffer.alloc(200_000)]));
  });

  it('names the encoding of UTF-16', async () =>
    expect((await outcomeOf(reader, Buffer.from(`\uFEFF${reader.sample}`, 'utf16le'))).refusal).toMatch(
      /Save it as UTF-8/,
    ));
});

it.each([
  [
    'nodeTypes',
    'a repeated key',
    (text) => text.replace('"cores": 2', '"cores": 2, "cor\\u0065s": 4'),
    /"cores" is given twice/,
  ],
  [
    'wfformat14',
    'a key in two cases',
    (text) => text.replace('"parents": ["fetch"]', '$&, "Parents": []'),
    /given twice/,
  ],
  ['workflowCsv', 'a last row cut short', (text) => text.slice(0, text.lastIndexOf('0,')), /looks cut off/],
  ['workflowCsv', 'a quote that would swallow a row', () => 'id,runtime,parents\n"a,1,\n"b",2,\n', /Close every quote/],
  [
    'flowList',
    '1.500 beside decimal commas',
    (text) => text.replace('2.5', '"2,5"').replace('1500.5', '1.500'),
    /ambiguous/,
  ],
  ['demandInOneColumn', 'a lone 1,234', () => 'total\n1,234\n', /ambiguous/],
  ['demandInOneColumn', 'a second column', () => 'total\n1,2,3\n', /has 3 cells/],
  ['swim', 'a header', (text) => `name,at,gap,out,shuffle,in\n${text}`, /has no header/],
  ['training', 'a type in two spellings', (text) => text.replace('small', 'Small'), /nearly the earlier "Small"/],
  [
    'writtenProfile',
    'an endless name, in few words',
    (text) => text.replace('scan', 'x'.repeat(90_000)),
    /^.{0,1500}$/,
  ],
  ['swim', 'bytes in groups', (text) => text.replace('740773', '740,773'), /input bytes is "740,773"/],
  ['apriori', 'quoted items', (text) => text.replace('1', '"1"'), /is not a whole number/],
  ['coflows', 'a title', (text) => `Monday\n${text}`, /starts with its port count/],
  ['coflows', 'a decimal comma', (text) => text.replace('1.5', '1,5'), /is "1,5", but it must be a number/],
  ['spark', 'events in lower case', (text) => text.toLowerCase(), /letter case/],
])('the reader of %s refuses %s', async (name, _, change, cause) =>
  expect((await outcomeOf(READERS[name], change(READERS[name].sample))).refusal).toMatch(cause),
);

it('a re-saved study of a re-saved workflow gives the clean table, through the command', async () => {
  const box = sandbox({
    'a.yaml': 'scenario: workflow\nparams: { workflow: w.csv, policy: daly, mtbf: 5000.5 }\nreplications: 5\n',
    'w.csv': READERS.workflowCsv.sample,
    'mes études/b 2.yaml':
      '\uFEFF\r\nScenario: Workflow\r\n\r\nParams: { Workflow: été 1/w.csv, POLICY: Daly, MTBF: "5000.5" }\r\nreplications: "5"',
    'mes études/été 1/w.csv': `\uFEFFPlan\r\n${decimalCommas(READERS.workflowCsv.sample.replaceAll(',', ';'))}`,
  });
  await box.ok(['run', 'a.yaml', '--out', 'a', '--threads', '1']);
  await box.ok(['run', 'mes études/b 2.yaml', '--out', 'b', '--threads', '1']);
  expect(box.read('b/replications.csv')).toBe(box.read('a/replications.csv'));
});
