/** Finds text that YAML reads in one way, but that may be one number with a thousands separator or a decimal comma. */
import { type Document, isScalar, type Range, visit } from 'yaml';

export interface Ambiguity {
  /** As it was written: '43,200'. */
  readonly text: string;
  /** Where the scalar at which it begins lies in the document. */
  readonly offset: number;
  /** What it may stand for as one number. */
  readonly readings: readonly number[];
  /** How YAML reads it, and how to write that so as to leave no doubt. */
  readonly literally?: string;
  /** True if it is refused for any parameter. Otherwise it is refused only where one of the `readings` would be valid. */
  readonly always?: boolean;
}

const THOUSANDS_COMMAS = /^[-+]?[1-9]\d{0,2}((,\d{2})*|(,\d{3})*),\d{3}(\.\d*)?$/;
const DECIMAL_COMMA = /^[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+(e[-+]?\d+)?$/i;
/** Far more groups or characters than any number has. */
const MAX_GROUPS = 8;
const MAX_LENGTH = 60;

/** The numbers that text with commas may stand for: 1500 and 1.5 for '1,500'. */
export function readingsOf(text: string): number[] {
  if (text.length > MAX_LENGTH) return [];
  return [
    ...(THOUSANDS_COMMAS.test(text) ? [Number(text.replaceAll(',', ''))] : []),
    ...(DECIMAL_COMMA.test(text) ? [Number(text.replaceAll('.', '').replace(',', '.'))] : []),
  ];
}

/** In 43.200 the point may separate thousands, since someone who meant 43.2 would not write the last zero. */
export function pointAmbiguities(text: string, offset = 0): Ambiguity[] {
  if (!/^[-+]?[1-9]\d{0,2}\.\d\d0$/.test(text)) return [];
  const literally = `${Number(text)} (write ${Number(text)})`;
  return [{ text, offset, readings: [Number(text.replace('.', ''))], literally }];
}

export function ambiguityMessage({ text, literally }: Ambiguity, readings: readonly number[]): string {
  if (literally === undefined)
    return `the comma in ${text} ends the value. Write ${readings.join(' or ')}, with a decimal point and no thousands separator.`;
  const ways = readings.map((reading) => `the one number ${reading} (write ${reading})`);
  if (ways.length === 0) ways.push('one number (write it with a decimal point and no thousands separator)');
  return `${text} is ambiguous: it may be ${ways.join(', or ')}, or ${literally}.`;
}

/** Neighbours in a list are often in such a ratio, as 100 and 200 are. The digit groups of one number seldom are. */
const SIMPLE_RATIOS = [1.5, 2, 2.5, 3, 4, 5, 10];

/** Whether the comma between two items of a list with no spaces may be inside a number. */
function mayJoin(left: string, right: string, noDecimal: boolean): boolean {
  const numbers = [Number(left), Number(right)];
  const simple = SIMPLE_RATIOS.includes(Math.max(...numbers) / Math.min(...numbers));
  if (THOUSANDS_COMMAS.test(`${left},${right}`)) return !simple;
  if (noDecimal || /\d\d0$/.test(right)) return false;
  // 1,5 and 5,25 are in a simple ratio too, but are common decimals.
  return !simple || right.length === 1 || (left.length === 1 && !right.endsWith('0'));
}

function addListAmbiguities(text: string, ranges: readonly Range[], compact: boolean, found: Ambiguity[]): void {
  const items = ranges.map(([start, end]) => text.slice(start, end));
  const gaps = ranges.slice(1).map(([start], at) => text.slice(ranges[at][1], start));
  const steps = items.slice(1).map((item, at) => Number(item) - Number(items[at]));
  const spaced = gaps.some((gap) => /^, +$/.test(gap));
  const isSeries = steps.length > 1 && (steps.every((step) => step > 0) || steps.every((step) => step < 0));
  const evenSteps = isSeries && steps.every((step) => step === steps[0]);
  for (const [at, gap] of gaps.entries()) {
    const [left, right] = [items[at], items[at + 1]];
    const pair = `${left},${right}`;
    if (gap !== ',' || (readingsOf(pair).length === 0 && !/^[-+]?\d+,\d/.test(pair))) continue;
    const always = /^[-+]?\d+$/.test(left) && (spaced || /^0\d/.test(right));
    // Where the second item may begin a number with thousands separators, that is the ambiguity to report.
    const noDecimal = isSeries || (gaps[at + 1] === ',' && THOUSANDS_COMMAS.test(`${right},${items[at + 2]}`));
    if (!always && !spaced && (compact || evenSteps || !mayJoin(left, right, noDecimal))) continue;
    const parts = [left, right];
    for (let next = at + 1; gaps[next] === ',' && parts.length < MAX_GROUPS; next++) {
      if (!/^\d{3}(\.\d*)?$/.test(items[next + 1]) || !THOUSANDS_COMMAS.test([...parts, items[next + 1]].join())) break;
      parts.push(items[next + 1]);
    }
    const literally = `${parts.length} numbers (write ${parts.map(Number).join(', ')} with a space after each comma)`;
    found.push({ text: parts.join(), offset: ranges[at][0], readings: readingsOf(parts.join()), literally, always });
  }
}

/** @internal */
export function findAmbiguities(document: Document, text: string): Ambiguity[] {
  const found: Ambiguity[] = [];
  // JSON with no space after its first colon comes from a program, which writes no list with spaces.
  const compact = /^\s*\{"[^"]*":\S/.test(text);
  visit(document, {
    Seq(_, { flow, items }) {
      const ranges = items.flatMap((item) => (isScalar(item) && item.range ? [item.range] : []));
      if (flow) addListAmbiguities(text, ranges, compact, found);
    },
    // Inside braces, the 200 of `mtbf: 43,200` is a key with no value.
    Map(_, { flow, items }) {
      for (const [at, { value }] of items.entries()) {
        if (!flow || !isScalar(value) || !value.range || items[at + 1]?.value !== null) continue;
        const [start] = value.range;
        const number = /^[-+]?[\d.]+(,[\d.]+)+/.exec(text.slice(start, start + MAX_LENGTH))?.[0] ?? '';
        const readings = readingsOf(number);
        if (readings.length > 0) found.push({ text: number, offset: start, readings, always: true });
      }
    },
    Scalar(role, { range, source = '' }) {
      if (role !== 'key' && range) found.push(...pointAmbiguities(source, range[0]));
    },
  });
  return found;
}
