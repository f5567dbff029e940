/**
 * The report model: what a run, a gate or a history shows to people, as plain JSON. The builders beside this file make
 * it from the numbers, html.ts renders it as a page, and text.ts for a terminal or as Markdown.
 *
 * All strings are text and never markup, so escaping is the renderers' job. Withholding is the builders' job: the model
 * of a page holds nothing that the page may not show, and can be sent wherever the page can.
 */
import type { TopLevelSpec } from 'vega-lite';
import { counted } from '../../support/wording.ts';

export interface Report {
  readonly kind: 'run' | 'comparison' | 'history';
  readonly title: string;
  readonly subtitle?: string;
  /** Links to the sections that have an `anchor`. */
  readonly contents?: readonly { readonly text: string; readonly anchor: string }[];
  /** The outcome in one sentence. It is in Croupier's own words, and quotes nothing of the user's. */
  readonly outcome?: Paragraph;
  readonly notes: readonly Note[];
  readonly blocks: readonly Block[];
}

/** Something that a reader must know before trusting the numbers. */
export interface Note {
  /** Such as 'unstable'. notes.ts lists a run's kinds, and a planner may add its own. */
  readonly kind: string;
  /** `error`: results are missing or void. `warning`: numbers are in doubt. `info`: no number is affected. */
  readonly severity: 'error' | 'warning' | 'info';
  /** The ids of the points that it concerns. Empty if it is about the whole study. */
  readonly points: readonly string[];
  /** The names of the metrics that it concerns, each at one or more of those points. Empty if it is about them all. */
  readonly metrics: readonly string[];
  /** May have several lines. */
  readonly text: string;
}

export type Block = Paragraph | Table | Figure | Section | Fold | Callout | List | Facts;

export interface Paragraph {
  readonly type: 'paragraph';
  /** Opening words in another style. `text` follows them with no space between. */
  readonly lead?: { readonly style: 'strong' | 'code'; readonly text: string };
  readonly text: string;
  readonly tone?: 'quiet' | 'alert';
}

export interface Column {
  readonly text: string;
  readonly numeric?: boolean;
}

/** Rounded numbers for people. The tables in results/tables.ts keep every digit. */
export interface DisplayTable {
  readonly header: readonly Column[];
  readonly rows: readonly (readonly string[])[];
  /** How many points, curves or other items did not fit. */
  readonly more: number;
}

export interface Table extends DisplayTable {
  readonly type: 'table';
}

export interface Figure {
  readonly type: 'figure';
  /** Such as 'means'. With the metric's name, it gives the name of a run's SVG file. */
  readonly kind: string;
  readonly metric?: string;
  /** Stands for the picture where that cannot be seen. */
  readonly description: string;
  /** A Vega-Lite specification with its data. Null if making it failed. */
  readonly spec: TopLevelSpec | null;
}

/** The level of its heading follows from how deeply it is nested. */
export interface Section {
  readonly type: 'section';
  readonly title: string;
  readonly anchor?: string;
  readonly blocks: readonly Block[];
}

/** Blocks that the reader can show or hide. */
export interface Fold {
  readonly type: 'fold';
  readonly title: string;
  readonly open: boolean;
  /** A long one is put on paper only if the reader has opened it. */
  readonly long: boolean;
  readonly blocks: readonly Block[];
}

/** Blocks that are set apart from those around them. */
export interface Callout {
  readonly type: 'callout';
  readonly blocks: readonly Block[];
}

/** A sentence, with the details that it sums up. */
export interface List {
  readonly type: 'list';
  readonly summary: string;
  readonly items: readonly string[];
}

/** Names, each with its text. */
export interface Facts {
  readonly type: 'facts';
  readonly facts: readonly (readonly [string, string])[];
}

/** What the functions below take: blocks at any depth of arrays, with false or undefined for one that is left out. */
export type Content = Block | false | undefined | readonly Content[];

export function blocks(...content: Content[]): Block[] {
  return content.flatMap((item) => (!item ? [] : 'type' in item ? item : blocks(...item)));
}

export const textColumn = (text: string): Column => ({ text });
export const numberColumn = (text: string): Column => ({ text, numeric: true });

export const paragraph = (text: string, tone?: Paragraph['tone']): Paragraph => ({ type: 'paragraph', text, tone });

export const section = (title: string, content: Content, anchor?: string): Section => ({
  type: 'section',
  title,
  anchor,
  blocks: blocks(content),
});

export const callout = (content: Content): Callout => ({ type: 'callout', blocks: blocks(content) });

/** A fold with more rows than this always starts closed. */
const MAX_OPEN_ROWS = 60;

/** `rows` is how long the content is. */
export function fold(title: string, rows: number, open: boolean, content: Content): Fold {
  const long = rows > MAX_OPEN_ROWS;
  return { type: 'fold', title, open: open && !long, long, blocks: blocks(content) };
}

export const table = ({ header, rows, more }: DisplayTable): Table => ({ type: 'table', header, rows, more });

/** A table on a page, and under it how many of `noun` did not fit. `source` has them, if anything does. */
export function pageTable(shown: DisplayTable, noun: string, source?: string): Content {
  const rest = `${source ? `${source} has` : 'Not shown:'} ${counted(shown.more, `more ${noun}`)}.`;
  return [table(shown), shown.more > 0 && paragraph(rest, 'quiet')];
}

/** Undefined if `makeSpec` finds nothing to show. If it throws, only this figure is lost. */
export function figure(
  about: Pick<Figure, 'kind' | 'metric' | 'description'>,
  makeSpec: () => TopLevelSpec | undefined,
): Figure | undefined {
  try {
    const spec = makeSpec();
    return spec && { type: 'figure', ...about, spec };
  } catch {
    return { type: 'figure', ...about, spec: null };
  }
}

/** A note about no point or metric in particular. */
export const generalNote = (kind: string, severity: Note['severity'], text: string): Note => ({
  kind,
  severity,
  points: [],
  metrics: [],
  text,
});

/** The figures among some blocks, at any depth, in reading order. */
export const figuresIn = (within: readonly Block[]): Figure[] =>
  within.flatMap((block) => (block.type === 'figure' ? block : 'blocks' in block ? figuresIn(block.blocks) : []));
