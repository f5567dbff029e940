import { type InputFile, quote } from '../../kernel/index.ts';

const MAX_TRANSACTIONS = 5_000_000;
const MAX_OCCURRENCES = 20_000_000;
const MAX_ITEMS = 1_000_000;

/** What one map reads. */
export interface Split {
  transactions: number;
  bytes: number;
}

export interface Transactions {
  /** The distinct items of each transaction, one transaction after another, and where each ends. */
  readonly items: readonly number[];
  readonly ends: readonly number[];
  /** In how many transactions each item is. */
  readonly supports: ReadonlyMap<number, number>;
  readonly splits: readonly Split[];
}

/** The FIMI format: a transaction on each line, as whole numbers with blanks between. Empty lines are skipped. */
export async function readTransactions(input: InputFile, perSplit: number): Promise<Transactions> {
  const items: number[] = [];
  const ends: number[] = [];
  const supports = new Map<number, number>();
  const splits: Split[] = [];
  await input.lines((text, line) => {
    const limit = (most: number, what: string): never =>
      input.refuse(`the file has more than ${most} ${what}, the limit. Use a sample of it`, line);
    const seen = new Set<number>();
    for (const [word] of text.matchAll(/\S+/g)) {
      if (!/^\d{1,15}$/.test(word)) {
        input.refuse(
          `the item ${quote(word)} is not a whole number of up to 15 digits. Put blanks between items`,
          line,
        );
      }
      const item = Number(word);
      if (seen.has(item)) continue;
      seen.add(item);
      if (supports.set(item, (supports.get(item) ?? 0) + 1).size > MAX_ITEMS) limit(MAX_ITEMS, 'distinct items');
      if (items.push(item) > MAX_OCCURRENCES) limit(MAX_OCCURRENCES, 'items in all');
    }
    if (seen.size === 0) return;
    if (ends.length % perSplit === 0) splits.push({ transactions: 0, bytes: 0 });
    splits[splits.length - 1].transactions++;
    splits[splits.length - 1].bytes += text.length + 1;
    if (ends.push(items.length) > MAX_TRANSACTIONS) limit(MAX_TRANSACTIONS, 'transactions');
  });
  if (ends.length === 0) input.refuse('the file has no transactions');
  return { items, ends, supports, splits };
}
