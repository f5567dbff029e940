/**
 * The numbers that the event loop uses. This file must import nothing: only then does esbuild write them into the code
 * that uses them. Any other constant becomes a `var` of the bundle, which V8 loads and checks at every use.
 */

export const LOCAL = 0;
export const RACK = 1;
export const REMOTE = 2;
export const LEVELS = 3;

/** In place of a server, the task waits. In place of a task, the server rests. */
export const NONE = -1;

// What a task number stands for at the moment.
export const UNUSED = 0;
export const UNMEASURED_TASK = 1;
export const MEASURED_TASK = 2;

/** Tasks are drawn this many at a time, which keeps the samplers in tight loops and out of the event loop. */
export const BATCH = 256;

/** The top node of a `ServerTree`. */
export const ROOT = 1;
