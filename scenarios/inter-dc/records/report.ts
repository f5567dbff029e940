/** What `init --from` says on standard error. */

import { significant, sum } from '../../kernel/index.ts';
import type { Model } from '../model.ts';
import { SLOT_SECONDS } from '../units.ts';
import { blockName, isPrivate } from './address.ts';
import type { Census, Days } from './classify.ts';
import type { Window } from './coverage.ts';
import type { Inferred, Owned } from './inference.ts';
import type { OtherSites } from './provider.ts';

const LISTED = 10;
const CLASSES = { d2c: 'D2C', transitD2c: 'transit D2C', d2d: 'D2D', transitD2d: 'transit D2D' } as const;

const percent = (part: number, whole: number): string => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;

function size(bytes: number): string {
  const [unit, name] = (
    [
      [1e12, 'TB'],
      [1e9, 'GB'],
      [1e6, 'MB'],
    ] as const
  ).find(([least]) => bytes >= least) ?? [1, 'bytes'];
  return `${unit === 1 ? Math.round(bytes) : significant(bytes / unit)} ${name}`;
}

const row = (name: string, amount: string, rest: string): string =>
  `  ${name.padEnd(16)}${amount.padStart(13)}  ${rest}`;

export const windowText = ({ firstSlot, days }: Window): string =>
  `${days} whole day${days === 1 ? '' : 's'} from ${new Date(1000 * SLOT_SECONDS * firstSlot).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** Inference can take a client for the provider, so a prefix that the Internet routes is counted and never named. */
export function inferenceText({ frontEnds, backEnds }: Inferred, { sites }: Model): string {
  function list(prefixes: readonly Owned[]): string {
    const largest = prefixes.filter(({ block }) => isPrivate(block)).sort((a, b) => b.bytes - a.bytes);
    const named = largest.slice(0, LISTED).map(({ block, site }) => `${blockName(block)} (${sites[site].name})`);
    if (prefixes.length > named.length) named.push(`${prefixes.length - named.length} not named`);
    return named.join(', ') || 'none';
  }
  return `Inferred front ends: ${list(frontEnds)}\nInferred back ends: ${list(backEnds)}`;
}

export function sharesText(
  name: string,
  { records, bytes }: Census,
  samplingRate: number,
  otherSites: OtherSites,
): string {
  const amount = (recorded: number): string => size(samplingRate * recorded);
  const whole = bytes.d2c + bytes.transitD2c + bytes.d2d + bytes.transitD2d;
  const classes = Object.entries(CLASSES) as [keyof typeof CLASSES, string][];
  const rows = {
    'told apart': [
      ...classes.map(([key, label]) => row(label, amount(bytes[key]), percent(bytes[key], whole).padStart(6))),
      row('other', amount(bytes.other), 'left out of the shares'),
    ],
    'taken for clients': [
      row('D2C and D2D', amount(bytes.d2c), 'with any address that the table does not list'),
      row('other', amount(bytes.other), 'transit included'),
    ],
    'taken for this site': [
      row('D2C and transit', amount(bytes.d2c), "with clients, whichever site's server it is"),
      row('other', amount(bytes.other), 'D2D included'),
    ],
  };
  return [`Traffic at ${name}, from ${records} records:`, ...rows[otherSites]].join('\n');
}

export function daysText(
  { window, d2c, d2cByService, ports }: Days,
  { services }: Model,
  samplingRate: number,
): string {
  const bytes = d2cByService.map(sum);
  const whole = sum(d2c);
  const shares = services.map(({ name }, service) => `${name} ${percent(bytes[service], whole)}`);
  const lines = ports
    .slice(0, LISTED)
    .map(({ port, bytes, correlation, triggered }) =>
      row(
        port === undefined ? 'D2D, small ports' : port === 0 ? 'D2D, no port' : `D2D port ${port}`,
        size(samplingRate * bytes),
        `${triggered ? 'triggered' : 'background'} (correlation with D2C ${(Math.round(100 * correlation) / 100).toFixed(2)})`,
      ),
    );
  return [
    `In ${windowText(window)}:`,
    `  D2C by service: ${shares.join(', ')}, other ports ${percent(Math.max(0, whole - sum(bytes)), whole)}`,
    ...lines,
    ...(ports.length > LISTED ? [`  and ${ports.length - LISTED} more D2D ports`] : []),
  ].join('\n');
}
