import type { z } from '../../kernel/index.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { catalogOf, type catalogSchema } from '../catalog/read.ts';
import { fail } from '../errors.ts';
import statistics from './tpch-sf1-catalog.json' with { type: 'json' };

/** Exact statistics of the TPC-H tables at scale factor 1. A test checks them against `catalogSchema`. */
export const bundledCatalog = (): Catalog =>
  catalogOf(statistics as z.output<typeof catalogSchema>, (path, problem) => fail(`${path.join('.')} ${problem}`));
