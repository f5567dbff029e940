/** Where the analysis holds a point's values while it goes over them: in memory if they are few, or else in a file. */
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type BlockStore, type Columns, columnsOf, IN_MEMORY } from '../../analysis/results/columns.ts';
import type { Sample } from '../../analysis/results/study-description.ts';
import { temporaryFailure } from '../../support/errors.ts';

/** 16 MB of doubles. */
const MAX_VALUES_IN_MEMORY = 2_000_000;

function withAdvice<Result>(useFile: () => Result): Result {
  try {
    return useFile();
  } catch (error) {
    throw temporaryFailure('the values of a point with this many replications', error);
  }
}

/** The file loses its name at once, so nothing is left behind however the process ends. */
function fileBlockStore(): BlockStore {
  const path = join(tmpdir(), `croupier-${randomUUID()}`);
  const file = withAdvice(() => openSync(path, 'wx+', 0o600));
  unlinkSync(path);
  let end = 0;
  const reader = (position: number, length: number) => (): Float64Array => {
    const values = new Float64Array(length);
    withAdvice(() => readSync(file, values, { position }));
    return values;
  };
  return {
    put(values) {
      withAdvice(() => writeFileSync(file, values));
      end += values.byteLength;
      return reader(end - values.byteLength, values.length);
    },
    clear: () => closeSync(file),
  };
}

export const blockStoreFor = (values: number): BlockStore =>
  values <= MAX_VALUES_IN_MEMORY ? IN_MEMORY : fileBlockStore();

/** Holds a sample of up to `replications` for as long as `use` runs. */
export function withColumns<Result>(
  sample: Sample,
  replications: number,
  metrics: number,
  use: (columns: Columns) => Result,
): Result {
  const store = blockStoreFor(replications * metrics);
  try {
    return use(columnsOf(sample, metrics, store));
  } finally {
    store.clear();
  }
}
