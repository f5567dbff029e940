/**
 * The numbers that the event loop uses. This file must import nothing: only then does esbuild write them into the code
 * that uses them. Any other constant becomes a `var` of the bundle, which V8 loads and checks at every use.
 */

/** The level of a server that holds the task's data. */
export const LOCAL = 0;
/** The level of another server in a rack that holds the data. */
export const RACK = 1;
/** The level of a server in any other rack. */
export const REMOTE = 2;
export const LEVELS = 3;

/** A policy's answer in place of a server, to let the task wait, or in place of a task, to leave the server idle. */
export const NONE = -1;

// What a task number stands for at the moment.
export const UNUSED = 0;
export const UNMEASURED_TASK = 1;
export const MEASURED_TASK = 2;

/** Tasks are drawn this many at a time, which keeps the samplers in tight loops and out of the event loop. */
export const BATCH = 256;

/** The top node of a `ServerTree`. */
export const ROOT = 1;
