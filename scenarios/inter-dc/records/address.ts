/** An IP address in 16-bit groups: two for IPv4, eight for IPv6. */
export type Address = readonly number[];

const DOT = 46;
const ZERO = 48;

function parseIpv4(text: string): Address | undefined {
  let [value, octet, digits, dots] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === DOT && digits > 0) {
      value = 256 * value + octet;
      octet = 0;
      digits = 0;
      dots++;
    } else {
      octet = 10 * octet + code - ZERO;
      if (code < ZERO || code > ZERO + 9 || ++digits > 3 || octet > 255) return undefined;
    }
  }
  return dots === 3 && digits > 0 ? [value >>> 8, 256 * (value & 255) + octet] : undefined;
}

function groupsOf(text: string, mayEndInIpv4: boolean): number[] {
  if (text === '') return [];
  return text.split(':').flatMap((group, at, all) => {
    if (/^[\da-f]{1,4}$/i.test(group)) return Number.parseInt(group, 16);
    return (mayEndInIpv4 && at === all.length - 1 && parseIpv4(group)) || Number.NaN;
  });
}

/** An IPv4 address that is written as IPv6 (::ffff:a.b.c.d) comes out as IPv4. */
export function parseAddress(text: string): Address | undefined {
  if (!text.includes(':')) return parseIpv4(text);
  const halves = text.split('::');
  const [head, tail = []] = halves.map((half, at) => groupsOf(half, at === halves.length - 1));
  const zeros = 8 - head.length - tail.length;
  if (halves.length > 2 || (halves.length === 2 ? zeros < 1 : zeros !== 0)) return undefined;
  const groups = [...head, ...new Array<number>(zeros).fill(0), ...tail];
  if (groups.some(Number.isNaN)) return undefined;
  return groups[5] === 0xffff && groups.findIndex(Boolean) === 5 ? groups.slice(6) : groups;
}

const FIRST_IPV6_BLOCK = 0x100_0000;

/** A number for the /24 or, in IPv6, the /48 around an address. */
export const blockOf = (address: Address): number =>
  address.length === 2
    ? (address[0] << 8) | (address[1] >> 8)
    : FIRST_IPV6_BLOCK + (address[0] * 0x1_0000 + address[1]) * 0x1_0000 + address[2];

export function blockName(block: number): string {
  if (block < FIRST_IPV6_BLOCK) return `${block >> 16}.${(block >> 8) & 255}.${block & 255}.0/24`;
  const groups = [0x1_0000_0000, 0x1_0000, 1].map((unit) => Math.floor((block - FIRST_IPV6_BLOCK) / unit) % 0x1_0000);
  return `${groups.map((group) => group.toString(16)).join(':')}::/48`;
}

/** Whether a block is in 10/8, 172.16/12, 192.168/16 (RFC 1918) or fc00::/7 (RFC 4193), which the Internet does not route. */
export const isPrivate = (block: number): boolean =>
  /^(10\.|172\.(1[6-9]|2\d|3[01])\.|192\.168\.|f[cd][\da-f]{2}:)/.test(blockName(block));

export const CLIENT = -1;

/** The index of the site that an address belongs to, or `CLIENT`. */
export type Owners = (address: Address) => number;
