import type { InputFile } from '../../kernel/index.ts';
import { MAX_SITES, sameName } from '../model.ts';
import { type Address, CLIENT, parseAddress } from './address.ts';

const MAX_PREFIXES = 100_000;

const bitOf = (address: Address, bit: number): number => (address[bit >> 4] >> (15 - (bit & 15))) & 1;

/** The provider's prefixes, in a binary trie for the longest match. Node 0 is the root for IPv4, and node 1 for IPv6. */
export class PrefixTable {
  /** The sites, in the order of their first rows. */
  readonly names: string[] = [];
  /** Two for each node, with 0 for none. */
  private readonly children = [0, 0, 0, 0];
  private readonly owners = [CLIENT, CLIENT];

  /** An index into `names`, or `CLIENT`. */
  ownerOf(address: Address): number {
    let node = address.length === 2 ? 0 : 1;
    let owner = this.owners[node];
    for (let bit = 0; bit < 16 * address.length; bit++) {
      node = this.children[2 * node + bitOf(address, bit)];
      if (node === 0) break;
      if (this.owners[node] !== CLIENT) owner = this.owners[node];
    }
    return owner;
  }

  async read(file: InputFile): Promise<void> {
    let fault: string | undefined;
    const onBadRow = (_: string, line: number): never =>
      file.refuse(
        fault ?? 'the row has more cells than the header, or is cut off. Give one prefix and one site.',
        line,
      );
    await file.table({ columns: ['prefix', 'site'], mostRows: MAX_PREFIXES, onBadRow }, (row) => {
      fault = this.add(row.text('prefix'), row.text('site'));
      if (fault !== undefined) row.refuse(fault);
    });
    if (this.names.length === 0) file.refuse('the table has no rows. Add one such as 10.1.0.0/16,DAX.');
  }

  /** Gives what is wrong with the row, if anything. */
  private add(prefix: string, site: string): string | undefined {
    const [, text = '', digits] = /^([^/\s]+)\s*(?:\/\s*(\d{1,3}))?$/.exec(prefix) ?? [];
    const address = parseAddress(text);
    const length = digits === undefined ? 16 * (address?.length ?? 0) : Number(digits);
    if (address === undefined || length > 16 * address.length)
      return 'the prefix is malformed. Write it as in 10.1.0.0/16 or 2001:db8::/32.';
    if (!/^\P{Cc}{1,100}$/u.test(site) || parseAddress(site.split('/')[0]) !== undefined)
      return "the site must be a name of up to 100 characters, such as DAX. List only the provider's prefixes.";
    let owner = this.names.findIndex((name) => sameName(name, site));
    if (owner < 0) owner = this.names.push(site) - 1;
    if (owner === MAX_SITES) return `the table has more than ${MAX_SITES} sites, the limit. Merge some.`;

    let node = address.length === 2 ? 0 : 1;
    for (let bit = 0; bit < length; bit++) {
      const branch = 2 * node + bitOf(address, bit);
      if (this.children[branch] === 0) {
        this.children[branch] = this.owners.push(CLIENT) - 1;
        this.children.push(0, 0);
      }
      node = this.children[branch];
    }
    const earlier = this.owners[node];
    if (earlier !== CLIENT && earlier !== owner)
      return `an earlier row gives this prefix to ${this.names[earlier]}. Keep one.`;
    this.owners[node] = owner;
    return undefined;
  }
}
