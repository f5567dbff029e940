/** Values that a trace viewer shows when a span or an instant is selected. */
export type TraceDetails = Readonly<Record<string, number | string | boolean>>;

/**
 * Takes the events of one replication, in any order, for `croupier replay --trace`. Times are simulated, and a viewer
 * shows one unit as a second. A track is a row there, such as 'server 3'. Spans on one track may nest, but not cross.
 */
export interface Tracer {
  span(track: string, name: string, start: number, end: number, details?: TraceDetails): void;
  instant(track: string, name: string, time: number, details?: TraceDetails): void;
  /** A quantity that holds `value` from `time` on, such as the length of a queue. */
  counter(name: string, time: number, value: number): void;
}
