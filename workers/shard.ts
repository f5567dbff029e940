/** The messages between a coordinator and a thread. Both are plain JSON, whichever executor carries them. */
import * as z from 'zod';

export const hashSchema = z.string().regex(/^[0-9a-f]{32}$/);
const count = z.int().nonnegative();

const pointInputsSchema = z.object({
  key: hashSchema,
  /** Every resolved parameter but the files. */
  params: z.record(z.string(), z.unknown()),
  /** The hash of each file parameter's data. */
  inputs: z.record(z.string(), hashSchema),
});

export const shardSchema = z.object({
  id: count,
  /** The hash of the scenario's bundle. */
  code: hashSchema,
  seed: count,
  /** A thread starts no replication after this long, so a shard that was sized wrongly comes back part done. */
  budgetMs: z.number().positive(),
  /** Each slice is `count` consecutive replications of one point. */
  slices: z.array(z.object({ point: pointInputsSchema, from: count, count })),
});

const isColumn = (column: unknown): boolean =>
  Array.isArray(column) && column.every((value) => value === null || Number.isFinite(value));

const sliceResultSchema = z
  .object({
    key: hashSchema,
    from: count,
    count,
    wallMs: z.number().nonnegative(),
    cpuMs: z.number().nonnegative(),
    /** A column per metric: null where the replication failed or left out an optional metric. */
    values: z.record(z.string(), z.custom<(number | null)[]>(isColumn)),
    /** The number and message of each failed replication, in order. */
    errors: z.array(z.tuple([count, z.string()])),
  })
  .refine((slice) => Object.values(slice.values).every((column) => column.length === slice.count))
  .refine((slice) => slice.errors.every(([failed]) => failed >= slice.from && failed < slice.from + slice.count));

const machineSchema = z.object({ host: z.string(), cpu: z.string(), platform: z.string(), node: z.string() });

/** Holds a leading part of each of the shard's leading slices. */
export const shardResultSchema = z.object({ id: count, machine: machineSchema, slices: z.array(sliceResultSchema) });

export type PointInputs = z.infer<typeof pointInputsSchema>;
export type Shard = z.infer<typeof shardSchema>;
export type Slice = Shard['slices'][number];
export type SliceResult = z.infer<typeof sliceResultSchema>;
export type Machine = z.infer<typeof machineSchema>;
export type ShardResult = z.infer<typeof shardResultSchema>;

/** The hashes of the bundle and the inputs that a shard needs. */
export function contentsOf(shard: Shard): string[] {
  return [...new Set([shard.code, ...shard.slices.flatMap((slice) => Object.values(slice.point.inputs))])];
}
