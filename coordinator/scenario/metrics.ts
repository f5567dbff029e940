import * as z from 'zod';

/** A metric as a scenario declares it, and as a run directory remembers it. */
export const metricSchema = z.strictObject({
  label: z.string().optional(),
  description: z.string().optional(),
  unit: z.string().optional(),
  better: z.enum(['lower', 'higher', 'neither']).optional(),
  kind: z.enum(['proportion', 'constant', 'averaged']).optional(),
  steadyState: z.boolean().optional(),
  optional: z.boolean().optional(),
  unreliableIf: z.string().optional(),
});
