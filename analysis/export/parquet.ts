import { ByteWriter, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import type { Cell } from '../outline.ts';
import type { ColumnType, Table } from '../tables.ts';
import { batches } from './batches.ts';

const ROW_GROUP = 100_000;

const STORAGE = {
  integer: { type: 'INT64', convert: BigInt },
  number: { type: 'DOUBLE', convert: Number },
  boolean: { type: 'BOOLEAN', convert: Boolean },
  text: { type: 'STRING', convert: String },
} as const satisfies Record<ColumnType, unknown>;

/** Yields the file one row group at a time. */
export async function* parquetOf(table: Table): AsyncGenerator<Uint8Array> {
  const columnsOf = (rows: (readonly Cell[])[]) =>
    table.columns.map(({ name, type }, at) => ({
      name,
      type: STORAGE[type].type,
      data: rows.map((row) => (row[at] === null ? null : STORAGE[type].convert(row[at]))),
    }));

  const bytes = new ByteWriter();
  const drain = (): Uint8Array => {
    const written = bytes.getBytes().slice();
    // The writer keeps its place in the file apart from its place in the buffer, as its own file writer relies on.
    bytes.index = 0;
    return written;
  };
  const file = new ParquetWriter({ writer: bytes, schema: schemaFromColumnData({ columnData: columnsOf([]) }) });
  for (const rows of batches(table.rows(), ROW_GROUP)) {
    await file.write({ columnData: columnsOf(rows), rowGroupSize: ROW_GROUP });
    yield drain();
  }
  await file.finish();
  yield drain();
}
