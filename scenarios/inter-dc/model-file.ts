import { file, type InputFile, type JsonPath, significant, sum, z } from '../kernel/index.ts';
import { cholesky } from './cholesky.ts';
import { hidingAddresses } from './hiding-addresses.ts';
import { linkBetween, MAX_SITES, type Model, modelWith, sameName, siteNamed, siteNames } from './model.ts';
import { hopsOf, Routes } from './routes.ts';

const name = z.string().trim().min(1).max(100);
const share = z.number().min(0).max(1);
const slot = z.int().min(0);
const list = <Shape extends z.ZodRawShape>(shape: Shape, least: number, most: number) =>
  z.array(z.strictObject(shape)).min(least).max(most).optional();

const schema = z.strictObject({
  sites: list({ name, core: z.boolean(), weight: share, utcOffset: z.number().min(-12).max(14) }, 2, MAX_SITES),
  links: list({ a: name, b: name, gbps: z.number().positive().max(1e9).optional() }, 1, 500),
  outages: list({ a: name, b: name, fromSlot: slot, toSlot: slot }, 0, 10_000),
  services: list({ name, share, ports: z.array(z.int().min(1).max(65535)).default([]) }, 1, 32),
  correlation: z.array(z.array(z.number().min(-1).max(1))).optional(),
  backgroundPairs: list({ from: name, to: name, weight: z.number().min(0).max(1e6).default(1) }, 0, 1000),
});

type Fail = (message: string, ...path: JsonPath) => never;

function checkNamesAndSum(
  key: string,
  items: readonly { name: string }[],
  field: string,
  parts: number[],
  fail: Fail,
): void {
  for (const [at, item] of items.entries()) {
    if (items.findIndex((other) => sameName(other.name, item.name)) < at)
      fail(`two ${key} are called ${item.name}. Rename one.`, key, at);
  }
  if (Math.abs(sum(parts) - 1) > 1e-4)
    fail(`the ${field} of the ${key} sum to ${significant(sum(parts), 6)}. Make them sum to 1.`, key);
}

function checkEnds(model: Model, key: string, at: number, ends: readonly string[], fail: Fail): void {
  const unknown = ends.find((end) => siteNamed(model, end) < 0);
  if (unknown !== undefined)
    fail(`${key}[${at}] names ${unknown}, which is no site. Use one of ${siteNames(model)}.`, key, at);
  if (sameName(ends[0], ends[1])) fail(`${key}[${at}] has ${ends[0]} at both ends. Name two sites.`, key, at);
}

function checkNetwork(model: Model, fail: Fail): void {
  for (const [at, link] of model.links.entries()) {
    checkEnds(model, 'links', at, [link.a, link.b], fail);
    if (linkBetween(model, link) < at)
      fail(`${link.a} and ${link.b} are linked twice. A link carries both directions: keep one.`, 'links', at);
  }
  const routes = new Routes(model, hopsOf(model));
  const cutOff = model.sites.find((_, site) => routes.between(0, site) === undefined);
  if (cutOff !== undefined) fail(`no route leads from ${model.sites[0].name} to ${cutOff.name}. Add a link.`, 'links');
  for (const [at, outage] of model.outages.entries()) {
    if (linkBetween(model, outage) < 0)
      fail(
        `outages[${at}] is between ${outage.a} and ${outage.b}, which have no link. Name a link's ends.`,
        'outages',
        at,
      );
    if (outage.toSlot <= outage.fromSlot)
      fail(
        `outages[${at}] has toSlot ${outage.toSlot}, but it must be above fromSlot, ${outage.fromSlot}.`,
        'outages',
        at,
      );
  }
  for (const [at, { from, to }] of model.backgroundPairs.entries())
    checkEnds(model, 'backgroundPairs', at, [from, to], fail);
}

function checkServices({ services, correlation }: Model, fail: Fail): void {
  checkNamesAndSum(
    'services',
    services,
    'shares',
    services.map((service) => service.share),
    fail,
  );
  const users = new Map<number, number>();
  for (const [at, { ports }] of services.entries()) {
    for (const port of ports) {
      const user = users.get(port) ?? at;
      if (user !== at)
        fail(`port ${port} belongs to ${services[user].name} already. Give it to one service.`, 'services', at);
      users.set(port, at);
    }
  }
  const size = services.length;
  if (correlation.length !== size || correlation.some((row) => row.length !== size))
    fail(`correlation must have ${size} rows of ${size} numbers, in the order of the services.`, 'correlation');
  for (const [i, row] of correlation.entries()) {
    const j = row.findIndex((value, column) => value !== (column === i ? 1 : correlation[column][i]));
    if (j >= 0)
      fail(
        `correlation[${i}][${j}] is ${row[j]}. The matrix must be symmetric, with 1 on its diagonal.`,
        'correlation',
        i,
      );
  }
  if (cholesky(correlation) === undefined)
    fail('correlation is not positive definite. Move the entries off its diagonal towards 0.', 'correlation');
}

async function modelOf(input: InputFile): Promise<Model> {
  const { data, lineOf } = await input.json(schema);
  const fail: Fail = (message, ...path) => input.refuse(message, lineOf(path));
  const model = modelWith(data);
  const { sites } = model;
  checkNamesAndSum(
    'sites',
    sites,
    'weights',
    sites.map(({ weight }) => weight),
    fail,
  );
  const firstCore = sites.find(({ core }) => core) ?? fail('no site is a core site. Give one "core": true.', 'sites');
  if (data.links === undefined && model.links.some(({ a, b }) => siteNamed(model, a) < 0 || siteNamed(model, b) < 0))
    fail('the default links do not fit these sites. Give links too.', 'sites');
  checkNetwork(model, fail);
  checkServices(model, fail);
  if (siteNamed(model, 'DAX') < 0) input.supplyDefaults({ observeSite: firstCore.name });
  return model;
}

export const readModel = hidingAddresses(modelOf);

export const modelFile = file({ read: readModel });

/** A model file with a line for each item. */
export function modelText(model: Model): string {
  const lists = Object.entries(model).map(
    ([key, items]: [string, unknown[]]) =>
      `  "${key}": [${items.map((item) => `\n    ${JSON.stringify(item)}`).join(',')}\n  ]`,
  );
  return `{\n${lists.join(',\n')}\n}\n`;
}
