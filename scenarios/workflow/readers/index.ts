import type { InputFile } from '../../kernel/index.ts';
import type { Workflow } from '../workflow.ts';
import { readCsv } from './csv.ts';
import { readDax } from './dax.ts';
import { LIMITS } from './limits.ts';
import { readWfFormat } from './wfformat.ts';

/** Detects the format from the first character that is not white space, whatever the file's name. */
export async function readWorkflow(file: InputFile): Promise<Workflow> {
  if (file.size > LIMITS.bytes) {
    file.refuse(`the file has ${file.size} bytes, and the limit is ${LIMITS.bytes}. Give the tasks as CSV`);
  }
  let first: string | undefined;
  for await (const piece of file.pieces()) {
    first = /\S/.exec(piece)?.[0];
    if (first !== undefined) break;
  }
  if (first === undefined) file.refuse('the file is empty, so there are no tasks. A workflow needs at least one');
  if (first === '<') return readDax((await file.text()).replace(/\r\n?/g, '\n'), file);
  return first === '{' ? readWfFormat(file) : readCsv(file);
}
