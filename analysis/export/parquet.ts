import { ByteWriter, type ColumnSource, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import type { ColumnType } from '../results/table-definition.ts';
import { ROWS_IN_GROUP, type RowGroup } from './batches.ts';

const STORAGE = {
  integer: { type: 'INT64', convert: BigInt },
  number: { type: 'DOUBLE', convert: Number },
  boolean: { type: 'BOOLEAN', convert: Boolean },
  text: { type: 'STRING', convert: String },
} as const satisfies Record<ColumnType, unknown>;

function sourcesOf({ columns, cells }: RowGroup, rows: number): ColumnSource[] {
  return columns.map(({ name, type }, at) => ({
    name,
    type: STORAGE[type].type,
    // The writer asks for one column at a time, so only one is ever held in the form that it takes.
    get data() {
      return Array.from({ length: rows }, (_, row) => {
        const cell = cells[at][row];
        return cell === null || Number.isNaN(cell) ? null : STORAGE[type].convert(cell);
      });
    },
  }));
}

/** Returns what turns each of a table's row groups, in order, into the next piece of a Parquet file. */
function parquetEncoder(): (group: RowGroup) => Promise<Uint8Array> {
  const bytes = new ByteWriter();
  let file: ParquetWriter | undefined;
  return async (group) => {
    file ??= new ParquetWriter({ writer: bytes, schema: schemaFromColumnData({ columnData: sourcesOf(group, 0) }) });
    if (group.rows > 0) await file.write({ columnData: sourcesOf(group, group.rows), rowGroupSize: ROWS_IN_GROUP });
    if (group.last) await file.finish();
    const written = bytes.getBytes().slice();
    // The writer keeps its place in the file apart from its place in the buffer, as its own file writer relies on.
    bytes.index = 0;
    return written;
  };
}

/** The task of a thread that writes one file. */
export default parquetEncoder();
