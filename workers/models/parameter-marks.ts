/** What the kernel leaves in a parameter's metadata for the harness. */
import type * as z from 'zod';
import type { FileReader, PolicySlot } from '../../scenarios/kernel/index.ts';

function markOf(schema: z.ZodType, name: string): unknown {
  const { innerType } = schema.def as { innerType?: z.ZodType };
  return schema.meta()?.[name] ?? (innerType && markOf(innerType, name));
}

export const readerOf = (schema: z.ZodType): FileReader | undefined =>
  (markOf(schema, 'reader') as (() => FileReader) | undefined)?.();

export const slotOf = (schema: z.ZodType): PolicySlot | undefined =>
  (markOf(schema, 'slot') as (() => PolicySlot) | undefined)?.();
