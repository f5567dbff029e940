/** A gate's result for other programs: JSON and JUnit XML. */
import { countBy, groupBy } from '../../support/collections.ts';
import { type GateResult, type GateRow, VERDICTS } from '../gate/row.ts';
import { sharedSettings } from '../point-names.ts';
import { changeOf, nameOf, remarkOf } from './gate-report.ts';
import { type Html, html } from './html.ts';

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
  const countsOf = (group: readonly GateRow[]): Html => {
    const counts = countBy(group, (row) => elementOf(row, allowInconclusive));
    const [failures, errors, skipped] = (['failure', 'error', 'skipped'] as const).map((name) => counts.get(name) ?? 0);
    return html`tests="${group.length}" failures="${failures}" errors="${errors}" skipped="${skipped}"`;
  };
  const testCase = (row: GateRow): Html => {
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
