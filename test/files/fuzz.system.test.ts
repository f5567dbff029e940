// Whatever a file holds, its reader soon gives finite data or a refusal in its own words.
// FUZZ_SEED and FUZZ_RUNS widen the search.
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { splitRow } from '../../coordinator/input/csv.ts';
import { outcomeOf, READERS } from './readers.ts';

const RUNS = {
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 120),
  endOnFailure: true,
};

/** The words of the runtime's errors, and of values that were never meant to be printed. */
const CRASH =
  /TypeError|RangeError|Cannot (read prop|convert|destructure)|is not (a function|iterable)|call stack|Invalid (array|string) length|\bundefined\b|\bNaN\b|\[object /;

const VALUES = [
  ...'null true 0 -0 -1 0.5 1e308 1e999 -1e999 5e-324 9007199254740993 4294967296 "" "a" "1e999" "__proto__"'.split(
    ' ',
  ),
  ...'"constructor" [] {} [[]] [null] [{}] {"toString":1} {"__proto__":{"a":1}} [{"toString":1}]'.split(' '),
];
const SCRAPS = [
  ...VALUES,
  ...'" \' ` \\ , ; : :: . - # & &a *a *base <<: ! !!set !!binary ? % < > </ /> <![CDATA[ <!-- <? <!DOCTYPE &#0; &#x110000;'.split(
    ' ',
  ),
  ...'( ) [ ] { } /* */ -- --- = | __proto__ constructor toString é 😀 NULL SELECT NOT CASE'.split(' '),
  ...['', ' ', '\n', '\r', '\t', '\0', '\uFEFF', '\u00a0'],
];
const TOKEN = /[\p{L}\d._]+|\s+|\S/gu;
const JSON_VALUE = /(?<=[:[,]\s*)("[^"\n]*"(?!\s*:)|[-\d.]+|true|false|\[[^[\]]*\]|\{[^{}]*\})/g;

const place = fc.noBias(fc.nat(10_000));
const oneOf = (choices) => fc.noBias(fc.constantFrom(...choices));

function replaced(text, pattern, at, change) {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return text;
  const { 0: old, index } = matches[at % matches.length];
  return text.slice(0, index) + change(old) + text.slice(index + old.length);
}

const edit = (pattern, changes) =>
  fc.tuple(place, oneOf(changes)).map(
    ([at, change]) =>
      (text) =>
        replaced(text, pattern, at, change),
  );

const newValue = edit(
  JSON_VALUE,
  VALUES.map((value) => () => value),
);
const damage = fc.oneof(
  edit(
    TOKEN,
    SCRAPS.map((scrap) => () => scrap),
  ),
  edit(
    TOKEN,
    SCRAPS.map((scrap) => (old) => old + scrap),
  ),
  edit(
    /\d[\d.]*/g,
    VALUES.slice(2, 12).map((value) => () => value),
  ),
  edit(/.*\n/g, [() => '', (line) => line + line]),
  place.map((at) => (text) => text.slice(0, at % (text.length + 1))),
);

async function expectSound(reader, text) {
  const before = process.cpuUsage();
  const { refusal = '' } = await outcomeOf(reader, text);
  const shown = JSON.stringify(text.slice(0, 3000));
  expect(refusal, shown).not.toMatch(CRASH);
  expect(refusal.length, shown).toBeLessThanOrEqual(2000);
  expect(process.cpuUsage(before).user / 1e6, shown).toBeLessThan(2);
}

describe.each(Object.entries(READERS))('the reader of %s', (_, reader) => {
  it('survives damage', () => {
    const edits = reader.format.startsWith('json') ? fc.oneof(newValue, newValue, damage) : damage;
    return fc.assert(
      fc.asyncProperty(fc.array(edits, { minLength: 1, maxLength: 3 }), (changes) =>
        expectSound(
          reader,
          changes.reduce((text, change) => change(text), reader.sample),
        ),
      ),
      RUNS,
    );
  });

  it('takes no long time over a long run of one thing', () => {
    const runs = [' ', '1', 'a', ',000', '[', '{"a":', '(', '"', '\\', '<a>', ' a=', '- ', '1:', ' "'];
    const lengthen = runs.map((run) => (old) => old + run.repeat(90_000 / run.length));
    return fc.assert(
      fc.asyncProperty(edit(TOKEN, lengthen), (change) => expectSound(reader, change(reader.sample))),
      { ...RUNS, numRuns: Math.ceil(RUNS.numRuns / 8) },
    );
  });
});

it('a row is split as csv-parse splits it', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a1 ",;\t|\n'), maxLength: 5 });
  fc.assert(
    fc.property(fc.array(cell, { minLength: 2 }), oneOf([...',;\t|']), fc.boolean(), (cells, delimiter, quoted) => {
      const text = stringify([cells], { delimiter, quoted, eof: false });
      expect(splitRow(text, delimiter)).toEqual(parse(text, { delimiter })[0]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
