import { type InputFile, isTotalsLabel, quote, type TableRow } from '../../kernel/index.ts';
import { LIMITS } from '../limits.ts';
import { addFlow, type Flow, noTraffic, type Traffic } from '../traffic.ts';

export interface FlowList {
  readonly format: 'flow-list';
  readonly traffic: Traffic;
  readonly highestRack: number;
}

const COLUMNS = ['job', 'arrivalSec', 'src', 'dst', 'mb', 'width'] as const;
type Column = (typeof COLUMNS)[number];
type NamedFlow = Omit<Flow, 'job'> & { readonly name: string };

function within(row: TableRow<Column>, column: Column, least: number, most: number, kind = 'a number'): number {
  const value = row.number(column);
  if (value >= least && value <= most && (kind === 'a number' || Number.isInteger(value))) return value;
  return row.refuse(`${column} is ${value}, but it must be ${kind} from ${least} to ${most}.`);
}

/** `spellings` holds the names so far, by their plainest form. A typing error would otherwise split a job in two. */
function jobOf(row: TableRow<Column>, spellings: Map<string, string>): string {
  const name = row.text('job').normalize() || row.refuse('the row has no job. Name one, or remove the row.');
  const plain = name.normalize('NFKC').toLowerCase().replace(/\.$/, '');
  if (isTotalsLabel(plain))
    row.refuse(`the job ${quote(name)} looks like a row of totals. Remove it or, if it is a job, rename it.`);
  const earlier = spellings.get(plain) ?? name;
  if (earlier !== name) {
    row.refuse(
      `the job ${quote(name)} is nearly the earlier ${quote(earlier)}. Spell them alike if they are one job, or rename one.`,
    );
  }
  spellings.set(plain, earlier);
  return earlier;
}

function flowOf(row: TableRow<Column>, name: string): NamedFlow {
  const flow = {
    name,
    arrivalSec: within(row, 'arrivalSec', 0, LIMITS.seconds),
    src: within(row, 'src', 0, LIMITS.racks - 1, 'a whole number'),
    dst: within(row, 'dst', 0, LIMITS.racks - 1, 'a whole number'),
    mb: within(row, 'mb', 0, LIMITS.mb),
    width: within(row, 'width', 1, LIMITS.width, 'a whole number'),
  };
  if (flow.src === flow.dst) {
    row.refuse(`src and dst are both ${flow.src}, but a flow goes between two racks. Remove the traffic within racks.`);
  }
  return flow;
}

/** Rows may come in any order. Those of one instant keep theirs, and jobs are numbered as they arrive. */
export async function readFlowList(file: InputFile): Promise<FlowList> {
  const flows: NamedFlow[] = [];
  const spellings = new Map<string, string>();
  let empty = 0;
  await file.table({ columns: COLUMNS, mostRows: LIMITS.fileEntries }, (row) => {
    const flow = flowOf(row, jobOf(row, spellings));
    if (flow.mb > 0) flows.push(flow);
    else empty++;
  });
  if (flows.length === 0) file.refuse('the file has no flow of more than 0 MB. Give a row for each flow');
  if (empty > 0)
    file.warn(
      `flows of 0 MB are left out, and so is a job that has no others: ${empty} of ${empty + flows.length} flows`,
    );
  const traffic = noTraffic();
  const jobs = new Map<string, number>();
  let highestRack = 0;
  for (const { name, arrivalSec, src, dst, mb, width } of flows.sort((a, b) => a.arrivalSec - b.arrivalSec)) {
    const job = jobs.get(name) ?? jobs.size;
    jobs.set(name, job);
    addFlow(traffic, { job, arrivalSec, src, dst, mb, width });
    highestRack = Math.max(highestRack, src, dst);
  }
  return { format: 'flow-list', traffic, highestRack };
}
