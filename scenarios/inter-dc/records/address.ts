import ipaddr from 'ipaddr.js';

/** An IP address in 16-bit groups: two for IPv4, eight for IPv6. */
export type Address = readonly number[];

const DOT = 46;
const ZERO = 48;

/** ipaddr.js takes five times as long, twice in each record, and it reads 010 as octal and a lone 80 as an address. */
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

function parseIpv6(text: string): Address | undefined {
  // A dotted ending goes through the stricter parser above. The library would also take a zone, such as %eth0.
  const ending = text.slice(text.lastIndexOf(':') + 1);
  const groups = parseIpv4(ending)?.map((group) => group.toString(16));
  const hex = groups === undefined ? text : text.slice(0, -ending.length) + groups.join(':');
  if (!/^[\da-f:]{2,39}$/i.test(hex)) return undefined;
  try {
    const address = ipaddr.IPv6.parse(hex);
    return address.isIPv4MappedAddress() ? address.parts.slice(6) : address.parts;
  } catch {
    return undefined;
  }
}

/** An IPv4 address that is written as IPv6 (::ffff:a.b.c.d) comes out as IPv4. */
export const parseAddress = (text: string): Address | undefined =>
  text.includes(':') ? parseIpv6(text) : parseIpv4(text);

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
