/** Words and numbers as people type them. */
import { closest, distance } from 'fastest-levenshtein';

const bare = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');

/** The one of `known` that `word` spells, whatever its letter case, hyphens and underscores. */
export function spelled(word: string, known: readonly string[]): string | undefined {
  if (known.includes(word)) return word;
  const matches = known.filter((candidate) => bare(candidate) === bare(word));
  return matches.length === 1 ? matches[0] : undefined;
}

/** The likely fix for a word that is not one of `known`. */
export function suggestion(word: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none to choose from.';
  const typed = bare(word.slice(0, 100));
  const nearest = closest(typed, known.map(bare));
  const near = distance(typed, nearest) <= Math.max(2, nearest.length / 3);
  const guess = known.find((candidate) =>
    near ? bare(candidate) === nearest : typed.length > 2 && bare(candidate).includes(typed),
  );
  return `${guess === undefined ? '' : `Did you mean "${guess}"? `}Choose from: ${known.join(', ')}.`;
}

/** Reads a quoted number, and 1_000, which YAML 1.2 takes for text. Anything else comes back as it is. */
export function asNumber(value: unknown): unknown {
  const numeral = /^\s*[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;
  return typeof value === 'string' && numeral.test(value) ? Number(value.replaceAll('_', '')) : value;
}

/** Advice for text that was meant as a number but cannot be read as just one. */
export function numberAdvice(value: unknown): string {
  if (typeof value !== 'string') return '';
  if (/^[-+]?\d[\d.]*,\d/.test(value)) return ' Write a decimal point, and no thousands separator.';
  if (/^[\d.]+\s*%$/.test(value)) return ` Write a share, such as ${Number.parseFloat(value) / 100}.`;
  return /^[-+]?[\d.]+\s*[a-z]+$/i.test(value) ? ' Leave out the unit.' : '';
}
