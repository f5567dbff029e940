import type * as z from 'zod';

/**
 * The values that `.default(value)` gave these parameters. One with no default is left out. Unlike `parse({})`, this
 * runs none of zod's checks or transforms, so it does not bring zod's version into a point's key.
 *
 * @example defaultsOf({ load: z.number().default(0.8) }) // { load: 0.8 }
 */
export function defaultsOf<Shape extends z.ZodRawShape>(shape: Shape): z.output<z.ZodObject<Shape>> {
  const defaults = Object.entries(shape).flatMap(([name, schema]) => {
    const { def } = schema as z.ZodDefault;
    return def.type === 'default' ? [[name, def.defaultValue]] : [];
  });
  return Object.fromEntries(defaults);
}
