/** A gate's result in the formats that `compare` prints. JSON and JUnit XML are for other programs. */

import { countBy, groupBy } from '../../support/collections.ts';
import { type GateResult, type GateRow, VERDICTS } from '../gate/row.ts';
import { sharedSettings } from '../point-names.ts';
import { changeOf, gateSummary, nameOf, remarkOf } from './gate-report.ts';
import { type Html, html } from './html.ts';
import { renderMarkdown, renderText } from './text.ts';

/** Every row has every member, with null for what it lacks. */
function jsonRow(row: GateRow): object {
  const { study, point, metric, verdict, reason, test, n, baseline, candidate, difference, low, high } = row;
  const change = difference === undefined || !baseline ? undefined : difference / Math.abs(baseline);
  const subject = { study, point, parameters: sharedSettings(row.parameters), metric };
  const numbers = { n, baseline, candidate, difference, low, high, change, threshold: row.threshold };
  return { ...subject, verdict, reason, test, ...numbers, replicationsNeeded: row.replicationsNeeded };
}

function jsonOf({ status, rows, notes }: GateResult): string {
  const found = countBy(rows, ({ verdict }) => verdict);
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, found.get(verdict) ?? 0]));
  return JSON.stringify({ status, counts, notes, rows: rows.map(jsonRow) }, (_, value) => value ?? null, 2);
}

/** A row that holds the gate up is an error, and one that it was allowed to pass over is skipped. */
function elementOf({ verdict, unfinished }: GateRow, allowInconclusive: boolean): string | undefined {
  if (verdict === 'regressed' || verdict === 'missing') return 'failure';
  if (verdict !== 'inconclusive') return undefined;
  return allowInconclusive && !unfinished ? 'skipped' : 'error';
}

function junitOf({ rows }: GateResult, allowInconclusive: boolean): string {
  const countsOf = (group: readonly GateRow[]): Html => {
    const counts = countBy(group, (row) => elementOf(row, allowInconclusive));
    const [failures, errors, skipped] = ['failure', 'error', 'skipped'].map((name) => counts.get(name) ?? 0);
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

export type GateFormat = 'text' | 'json' | 'markdown' | 'junit';

export function formatGate(result: GateResult, format: GateFormat, allowInconclusive = false): string {
  if (format === 'json') return jsonOf(result);
  if (format === 'junit') return junitOf(result, allowInconclusive);
  const summary = gateSummary(result, format);
  if (format === 'markdown') return renderMarkdown(summary);
  return [...summary.notes.map(({ text }) => text), renderText(summary)].join('\n');
}
