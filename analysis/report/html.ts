import { printable } from '../../support/wording.ts';

/** Markup that is safe to put in a page. Everything else is text, and is escaped. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Fragment = Html | string | number | false | undefined | readonly Fragment[];

function markupOf(fragment: Fragment): string {
  if (fragment instanceof Html) return fragment.markup;
  if (typeof fragment === 'object') return fragment.map(markupOf).join('');
  if (fragment === false || fragment === undefined) return '';
  return printable(String(fragment)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...fragments: Fragment[]): Html {
  return new Html(parts.reduce((markup, part, at) => markup + markupOf(fragments[at - 1]) + part));
}
