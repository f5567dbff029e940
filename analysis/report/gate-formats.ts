/** A gate's result for other programs: JSON, Markdown and JUnit XML. */
import { countBy, groupBy } from '../../support/collections.ts';
import { counted, printable } from '../../support/wording.ts';
import { type GateResult, type GateRow, VERDICTS } from '../gate/row.ts';
import { sharedSettings } from '../results/point-names.ts';
import { changeOf, gateDigest, headlineOf, nameOf, remarkOf } from './gate-digest.ts';
import { html } from './html.ts';

/** A pull request's comment holds 65,536 characters. */
const MOST_MARKDOWN_ROWS = 100;

const JSON_MEMBERS = [
  'study',
  'point',
  'parameters',
  'metric',
  'verdict',
  'reason',
  'test',
  'n',
  'baseline',
  'candidate',
  'difference',
  'low',
  'high',
  'change',
  'threshold',
  'replicationsNeeded',
] as const;

/** Every row has every member, with null for what it lacks. */
export function jsonOf({ status, rows, notes }: GateResult): string {
  const counts = countBy(rows, ({ verdict }) => verdict);
  const whole = rows.map((row) => {
    const { difference, baseline } = row;
    const change = difference === undefined || !baseline ? undefined : difference / Math.abs(baseline);
    const members = { ...row, change, parameters: sharedSettings(row.parameters) };
    return Object.fromEntries(JSON_MEMBERS.map((name) => [name, members[name]]));
  });
  const result = {
    status,
    counts: Object.fromEntries(VERDICTS.map((verdict) => [verdict, counts.get(verdict) ?? 0])),
    notes,
    rows: whole,
  };
  return JSON.stringify(result, (_, value) => value ?? null, 2);
}

/** The joiner after @ and # keeps a name from calling on a person or an issue. A dot would make a link or a list. */
const asMarkdown = (text: string): string =>
  printable(text)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*_[\]<>|&~$!:]|(?<=www)\.|(?<=^\d+)[.)](?= |$)|^[-+](?!\d)/gi, '\\$&')
    .replace(/[@#]/g, '$&\u2060');

export function markdownOf(result: GateResult): string {
  const { header, rows, more } = gateDigest(result, MOST_MARKDOWN_ROWS);
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const table = [
    line(header.map(({ text }) => text)),
    line(header.map(({ numeric }) => (numeric ? '---:' : '---'))),
    ...rows.map((row) => line(row.map(asMarkdown))),
  ];
  return [
    `### ${headlineOf(result)}`,
    result.notes.map((note) => `- ${asMarkdown(note)}`).join('\n'),
    rows.length > 0 && table.join('\n'),
    more > 0 && `... and ${counted(more, 'milder row')}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A row that holds the gate up is an error, and one that it was allowed to pass over is skipped. */
function elementOf(
  { verdict, unfinished }: GateRow,
  allowInconclusive: boolean,
): 'failure' | 'error' | 'skipped' | undefined {
  if (verdict === 'regressed' || verdict === 'missing') return 'failure';
  if (verdict !== 'inconclusive') return undefined;
  return allowInconclusive && !unfinished ? 'skipped' : 'error';
}

export function junitOf({ rows }: GateResult, allowInconclusive: boolean): string {
  const countsOf = (group: readonly GateRow[]): ReturnType<typeof html> => {
    const counts = countBy(group, (row) => elementOf(row, allowInconclusive));
    const [failures, errors, skipped] = (['failure', 'error', 'skipped'] as const).map((name) => counts.get(name) ?? 0);
    return html`tests="${group.length}" failures="${failures}" errors="${errors}" skipped="${skipped}"`;
  };
  const testCase = (row: GateRow): ReturnType<typeof html> => {
    const { value, interval } = changeOf(row);
    const element = elementOf(row, allowInconclusive);
    const message = [row.verdict, value && `${value}${interval && ` (${interval})`}`, remarkOf(row)]
      .filter(Boolean)
      .join(': ');
    const body = element
      ? html`<${element} type="${row.verdict}" message="${message}"/>`
      : html`<system-out>${message}</system-out>`;
    return html`    <testcase classname="${row.study}" name="${nameOf(row)}">${body}</testcase>\n`;
  };
  const suites = [...groupBy(rows, ({ study }) => study)].map(
    ([study, group]) => html`  <testsuite name="${study}" ${countsOf(group)}>\n${group.map(testCase)}  </testsuite>\n`,
  );
  return html`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="croupier compare" ${countsOf(rows)}>\n${suites}</testsuites>`
    .markup;
}
