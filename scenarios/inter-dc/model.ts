/** The provider: its sites, links and services. The order of every list breaks ties. */
import type { Matrix } from './cholesky.ts';

/** A data centre, with the region of clients that it serves. */
export interface Site {
  readonly name: string;
  /** A core site shares its clients with the other core sites, and can be a service's home. */
  readonly core: boolean;
  /** Its region's share of the demand. */
  readonly weight: number;
  readonly utcOffset: number;
}

/** A service that the provider offers to clients. */
export interface Service {
  readonly name: string;
  readonly share: number;
  readonly ports: readonly number[];
}

export interface Model {
  readonly sites: readonly Site[];
  readonly links: readonly { readonly a: string; readonly b: string; readonly gbps?: number }[];
  readonly outages: readonly {
    readonly a: string;
    readonly b: string;
    readonly fromSlot: number;
    readonly toSlot: number;
  }[];
  readonly services: readonly Service[];
  readonly correlation: Matrix;
  readonly backgroundPairs: readonly { readonly from: string; readonly to: string; readonly weight: number }[];
}

export const MAX_SITES = 32;

const SITES: readonly Site[] = [
  { name: 'DAX', core: true, weight: 0.28, utcOffset: -6 },
  { name: 'DCP', core: true, weight: 0.28, utcOffset: -5 },
  { name: 'PAO', core: true, weight: 0.28, utcOffset: -8 },
  { name: 'HK', core: false, weight: 0.08, utcOffset: 8 },
  { name: 'UK', core: false, weight: 0.08, utcOffset: 0 },
];

const LINKS = [
  { a: 'DAX', b: 'DCP' },
  { a: 'DAX', b: 'PAO' },
  { a: 'DCP', b: 'PAO' },
  { a: 'PAO', b: 'HK' },
  { a: 'DCP', b: 'UK' },
];

const SERVICES: readonly Service[] = [
  { name: 'web', share: 0.3, ports: [80, 443] },
  { name: 'mail', share: 0.25, ports: [25, 110, 143, 993, 995] },
  { name: 'messenger', share: 0.15, ports: [5050] },
  { name: 'news', share: 0.12, ports: [119] },
  { name: 'video', share: 0.1, ports: [1935] },
  { name: 'game', share: 0.08, ports: [11999] },
];

function usualCorrelation(one: Service, other: Service): number {
  const are = (a: string, b: string): boolean => [a, b].every((name) => name === one.name || name === other.name);
  if (one === other) return 1;
  if (are('mail', 'messenger')) return 0.8;
  return are('web', 'video') ? 0.6 : 0.1;
}

/** Every core site sends to every other, and each satellite a tenth as much to the first. */
function usualPairs(sites: readonly Site[]): Model['backgroundPairs'] {
  const core = sites.filter((site) => site.core).map(({ name }) => name);
  return [
    ...core.flatMap((from) => core.filter((to) => to !== from).map((to) => ({ from, to, weight: 1 }))),
    ...sites.filter((site) => !site.core).map(({ name }) => ({ from: name, to: core[0], weight: 0.1 })),
  ];
}

/** Fills in the parts that are left out. */
export function modelWith({
  sites = SITES,
  links = LINKS,
  outages = [],
  services = SERVICES,
  correlation = services.map((one) => services.map((other) => usualCorrelation(one, other))),
  backgroundPairs = usualPairs(sites),
}: Partial<Model>): Model {
  return { sites, links, outages, services, correlation, backgroundPairs };
}

export const DEFAULT_MODEL = modelWith({});

export const folded = (name: string): string => name.normalize().toLowerCase();

export const sameName = (one: string, other: string): boolean => folded(one) === folded(other);

/** A site's index, or -1. Letter case does not matter. */
export const siteNamed = ({ sites }: Pick<Model, 'sites'>, name: string): number =>
  sites.findIndex((site) => sameName(site.name, name));

export const siteNames = ({ sites }: Pick<Model, 'sites'>): string => sites.map(({ name }) => name).join(', ');

export const coreSitesOf = ({ sites }: Model): number[] => sites.flatMap(({ core }, site) => (core ? site : []));

/** The index of the link between two sites, or -1. */
export const linkBetween = ({ links }: Model, { a, b }: Model['links'][number]): number =>
  links.findIndex(
    (link) => (sameName(link.a, a) && sameName(link.b, b)) || (sameName(link.a, b) && sameName(link.b, a)),
  );
