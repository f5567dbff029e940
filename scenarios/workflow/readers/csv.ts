import type { InputFile } from '../../kernel/index.ts';
import type { Workflow } from '../workflow.ts';
import { WorkflowBuilder } from './builder.ts';
import { parseTable, type Row } from './csv-table.ts';
import { quote } from './text.ts';
import { NumberColumn } from './typed-numbers.ts';

const TOTAL = /^(grand )?(totals?|sum):?$/i;

/** A spreadsheet's last row of totals would pass for one more task, as long as all the others together. */
function checkForTotals(rows: readonly Row[], runtimes: NumberColumn, file: InputFile): void {
  const last = rows.at(-1);
  if (last === undefined || !TOTAL.test(last.id) || last.parents !== '') return;
  if (rows.some(({ parents }) => parents.split(/\s+/).includes(last.id))) return;
  file.refuse(
    `the last row, ${quote(last.id)} with ${runtimes.read(last.runtime) ?? 'no'} seconds, looks like a total and not ` +
      'a task. Remove it or, if it is a task, rename it',
    last.line,
  );
}

function checkRow({ id, runtime, line }: Row, runtimes: NumberColumn, file: InputFile): void {
  if (id === '') file.refuse('the row has no id. Give the task one, or remove the row', line);
  if (/\s/.test(id)) {
    file.refuse(
      `the id ${quote(id)} holds a space, but spaces separate parents. Use - or _, or remove the row if it is no task`,
      line,
    );
  }
  if (runtimes.isAmbiguous(runtime)) {
    file.refuse(
      `the task ${quote(id)} has the runtime ${quote(runtime)}, which is ambiguous: the mark could be a thousands ` +
        `separator or a decimal mark. Write ${runtime.replace(/[.,]/, '')} or ${runtime.replace(',', '.')}0`,
      line,
    );
  }
}

/** Reads a workflow typed by hand: the columns id, runtime and parents, with parents separated by spaces. */
export function readCsv(text: string, file: InputFile): Workflow {
  const { delimiter, rows } = parseTable(text, file);
  // Semicolons are the habit of countries that write a decimal comma, so there a point proves nothing.
  const runtimes = new NumberColumn(
    rows.map(({ runtime }) => runtime),
    delimiter === ';' ? undefined : '.',
  );
  checkForTotals(rows, runtimes, file);
  const builder = new WorkflowBuilder(file);
  for (const row of rows) {
    checkRow(row, runtimes, file);
    builder.addTask(row.id, runtimes.read(row.runtime) ?? row.runtime, 'the runtime column', () => row.line);
  }
  for (const { id, parents, line } of rows) {
    for (const [parent] of parents.matchAll(/\S+/g)) {
      builder.addEdge(parent, id, () => line, '; parents are separated by spaces, and left empty if there are none');
    }
  }
  return builder.finish();
}
