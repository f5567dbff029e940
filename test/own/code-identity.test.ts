// A key holds all that can change a row, and no label, unit or description that cannot.
import { expect, test } from 'vitest';
import { bundleForIdentity } from '../../coordinator/scenario/bundler.ts';
import { codeIdentity, essentialCode } from '../../coordinator/scenario/identity/code-identity.ts';
import { builtInScenarios } from '../../coordinator/scenario/load.ts';
import { builtInForIdentity } from '../../scripts/scenarios.ts';
import { BUILT_IN_SCENARIOS } from '../../support/installation.ts';
import { sandbox } from '../support/croupier.ts';

const KERNEL = { withZod: 'zod 1', withoutZod: 'kernel' };
const IMPORTS = "import { defaultsOf, definePolicy, defineScenario, file, policyKind, z } from 'croupier';\n";

async function bundled(source, files = {}) {
  const box = sandbox({ 'm.ts': IMPORTS + source, ...files });
  return bundleForIdentity(box.path('m.ts'), box.folder);
}

const identity = async (source, files) => codeIdentity(await bundled(source, files), KERNEL);

/** The identities of `source` with two different words for TEXT. The second shifts the letters' frequencies. */
const withTwoTexts = (source) =>
  Promise.all(['one', 'qzxjQ'.repeat(400)].map((text) => identity(source.replaceAll('TEXT', text))));

const RUN = 'run: () => ({ x: 1 })';
const scenario = (members, before = '') => `${before}; export default defineScenario({ name: 'm', ${members} });`;
const withMetrics = (run, more = '') =>
  scenario(`metrics, run: () => ({ x: ${run} })`, `const metrics = { x: { label: 'TEXT' } }; ${more}`);
const withSchema = (run, more = '') =>
  scenario(
    `params, metrics: { x: {} }, run: () => ({ x: ${run} })`,
    `const a = z.number().default(1).describe('TEXT'); const params = z.object({ a }); ${more}`,
  );

test.for(
  Object.entries({
    "a metric's texts": scenario(`metrics: { x: { label: 'TEXT', unit: 'TEXT', description: 'TEXT' } }, ${RUN}`),
    "the scenario's description": scenario(`description: 'TEXT', metrics: { x: {} }, run() { return { x: 1 } }`),
    "a parameter's texts": scenario(
      `params: z.object({ a: z.int().describe('TEXT').min(1).meta({ title: 'TEXT', unit: 'TEXT' }) }), metrics: { x: {} }, ${RUN}`,
    ),
    "a file parameter's": scenario(
      `params: z.object({ a: file({ read: (f) => f.json(z.array(z.int())) }).describe('TEXT') }), metrics: { x: {} }, ${RUN}`,
    ),
    'metrics in a constant whose names the model lists': withMetrics('Object.keys(metrics).length'),
    'a metric whose other members the model reads': withMetrics('metrics.x.better ? 1 : 0'),
    'a constant that only labels': scenario(
      `metrics: { x: { unit }, y: { ...time } }, ${RUN}`,
      "const unit = 'TEXT'; const time = { unit }",
    ),
    'a helper': scenario(
      `params: z.object({ a: seconds(1, 'TEXT') }), metrics: { x: metric('TEXT') }, ${RUN}`,
      "const seconds = (value, title) => z.number().default(value).meta({ title }); function metric(what) { return { label: 'mean ' + what } }",
    ),
    'a parameter whose default the model reads': withSchema('defaultsOf(params.shape).a'),
    'a model with classes, labels and private fields': withMetrics(
      'new A().n()',
      'class A { #n = 1; n() { out: for (;;) break out; return this.#n } }',
    ),
    'a policy':
      "export default definePolicy({ name: 'p', description: 'TEXT', params: z.object({ k: z.int().describe('TEXT') }), create: () => ({}) })",
    "a toolkit's policy": `import { definePolicy as define, every } from 'croupier/checkpoint';
      export default define({ name: 'p', description: 'TEXT', params: z.object({ k: z.int().meta({ title: 'TEXT' }) }), create: () => ({ marks: every(1) }) })`,
    'a scenario on an engine': `import { engineMetrics, engineParameters, seconds } from 'croupier/engines/cluster';
      ${scenario(`params: z.object({ ...engineParameters, a: seconds(1, 'TEXT', 'TEXT') }), metrics: { x: { label: 'TEXT' }, ...engineMetrics }, ${RUN}`)}`,
  }),
)('editing %s keeps the key', async ([, source]) => {
  const [one, other] = await withTwoTexts(source);
  expect(other).toBe(one);
});

test('so does adding a text where there was none', async () => {
  expect(
    await identity(
      scenario(
        `description: 'd', params: z.object({ a: z.int().describe('d').meta({ title: 't' }) }), metrics: { x: { label: 'l', unit: 's' } }, ${RUN}`,
      ),
    ),
  ).toBe(await identity(scenario(`params: z.object({ a: z.int() }), metrics: { x: {} }, ${RUN}`)));
});

test.for(
  Object.entries({
    'a constant that the model shares': scenario(
      "metrics: { x: { unit } }, run: () => ({ x: unit === 'ms' ? 1000 : 1 })",
      "const unit = 'TEXT'",
    ),
    'a label that the model reads': withMetrics('metrics.x.label.length'),
    'a label that is read by a computed name': withMetrics("metrics[['x'][0]][['label'][0]].length"),
    'a label that is destructured': withMetrics('label.length', 'const { x: { label } } = metrics'),
    'a label in a copy': withMetrics('rest.x.label.length', 'const { y, ...rest } = { ...metrics }'),
    'metrics that are serialised': withMetrics('JSON.stringify(metrics).length'),
    'metrics whose values are listed': withMetrics('Object.values(metrics)[0].label.length'),
    'a label that a function returns': withMetrics(
      'labelOf(metrics.x).length',
      'const labelOf = (metric) => metric.label',
    ),
    'a label that a function takes from its arguments': withMetrics(
      'n(metrics)',
      'function n() { return arguments[0].x.label.length }',
    ),
    'a label that goes to a rest parameter': withMetrics(
      'n(1, metrics)',
      'const n = (...all) => all[1].x.label.length',
    ),
    'a label that goes to a function that is swapped': withMetrics(
      'n(metrics)',
      'let n = () => 0; n = (all) => all.x.label.length',
    ),
    'a label that is stored as the file loads': withMetrics('kept.x.label.length', 'let kept; kept = metrics'),
    'a label that a loop finds': withMetrics(
      'n',
      'let n = 0; for (const name in metrics) n += metrics[name].label.length',
    ),
    'a label that eval finds': withMetrics("eval('metrics').x.label.length"),
    'a label that a getter reads': scenario(
      'metrics: { x }, run: () => ({ x: x.better.length })',
      "const x = { label: 'TEXT', get better() { return this.label } }",
    ),
    'a label that a method reads': scenario(
      'metrics: { x: { label: x.label } }, run: () => ({ x: x.n() })',
      "const x = { label: 'TEXT', n() { return this.label.length } }",
    ),
    'a label that run reads through this': scenario(
      "metrics: { x: { label: 'TEXT' } }, run() { return { x: this.metrics.x.label.length } }",
    ),
    'a description that prepare reads through this': scenario(
      `description: 'TEXT', metrics: { x: {} }, prepare, ${RUN}`,
      'function prepare() { return (() => this.description)() }',
    ),
    'a description beside a run that is spread in': scenario(
      "description: 'TEXT', metrics: { x: {} }, ...base",
      'const base = { run() { return { x: this.description.length } } }',
    ),
    'a description beside a run that is swapped': `const m = defineScenario({ name: 'm', description: 'TEXT', metrics: { x: {} }, ${RUN} });
      m.run = function () { return { x: this.description.length } }; export default m`,
    'a label that is read from the scenario': `const m = defineScenario({ name: 'm', metrics: { x: { label: 'TEXT' } }, run: () => ({ x: m.metrics.x.label.length }) });
      export default m`,
    "a schema's description that the model reads": withSchema('a.description.length'),
    'one that it reads through the shape': withSchema('params.shape.a.meta().description.length'),
    'one that it reads as JSON Schema': withSchema('JSON.stringify(z.toJSONSchema(params)).length'),
    "one that it finds in zod's registry": withSchema('JSON.stringify(z.toJSONSchema(z.globalRegistry)).length'),
    'one that goes to a json method of its own': withSchema(
      'own.json(a)',
      'const own = { json: (schema) => schema.description.length }',
    ),
    'one that goes there from a reader that run calls too': withSchema(
      'read(own)',
      'const own = { json: (schema) => schema.description.length }; function read(input) { return input.json(a) } file({ read })',
    ),
    'a describe method of its own': scenario(
      "metrics: { x: {} }, run: () => ({ x: own.describe('TEXT') })",
      'const own = { describe: (text) => text.length }',
    ),
    'a label of something else': scenario(
      'metrics: { x: {} }, run: ({ stream }) => ({ x: stream(queue.label).uniform() })',
      "const queue = { label: 'TEXT' }",
    ),
    "a parameter's default": scenario(
      `params: z.object({ a: z.string().default('TEXT') }), metrics: { x: {} }, ${RUN}`,
    ),
    'a default that is a title too': scenario(
      `params: z.object({ a: z.string().default(t).meta({ title: t }) }), metrics: { x: {} }, ${RUN}`,
      "const t = 'TEXT'",
    ),
    "a metric's name": scenario(`metrics: { TEXT: {} }, ${RUN}`),
    "a metric's kind": scenario(`metrics: { x: { kind: 'TEXT' } }, ${RUN}`),
    'a name in shorthand': scenario('metrics: { x: {} }, run() { const TEXT = 1; return { TEXT } }'),
    'code that computes a label': scenario(
      "metrics: { x: { label: 'n ' + list.push('TEXT') } }, run: () => ({ x: list[0].length })",
      'const list = []',
    ),
    'the description of a policy that the scenario holds': scenario(
      "params: z.object({ policy: kind.parameter([one], 'one') }), metrics: { x: {} }, run: ({ params }) => ({ x: params.policy.description.length })",
      "const kind = policyKind('k'); const one = kind.define({ name: 'one', description: 'TEXT', create() {} })",
    ),
    "a policy's description that it reads":
      "export default definePolicy({ name: 'p', description: 'TEXT', create() { return { n: this.description.length } } })",
  }),
)('editing %s changes the key', async ([, source]) => {
  const [one, other] = await withTwoTexts(source);
  expect(other).not.toBe(one);
});

test.for([
  ['which variable is read', 'a', 'b'],
  ['which class is made', 'new A().n', 'new B().n'],
  ['a number', '1', '2'],
  ['a number for its text', '1', "'1'"],
  ['a pattern', "/a/.test('a')", "/b/.test('a')"],
  ['a global', 'Math.E', 'Number.E'],
  ['whether a metric that is listed has a label', 'Object.keys({ label: "l" }).length', 'Object.keys({}).length'],
])('changing %s changes the key', async ([, one, other]) => {
  const before = 'let a = 1, b = 2; class A { n = 1 } class B { n = 2 } globalThis.all = [a, b, A, B]';
  expect(await identity(withMetrics(other, before))).not.toBe(await identity(withMetrics(one, before)));
});

test.for([
  ['only declares parameters', withSchema('1'), false],
  ['parses in run', withSchema("z.coerce.number().parse('1')"), true],
  ['parses as it loads', withSchema('defaults.a', 'const defaults = params.parse({})'), true],
  ['parses with a function of z', withSchema('z.parse(a, 1)'), true],
  ['hands a schema to other code', withSchema('[a].map((each) => each.parse(1))[0]'), true],
  ['uses another part of zod', withSchema('z.regexes.email.source.length'), true],
  ['takes z from a namespace', withSchema("all[['z'][0]].number().parse(1)", "import * as all from 'croupier'"), true],
  [
    'imports z in run',
    scenario("metrics: { x: {} }, run: async () => ({ x: (await import('croupier')).z.int().parse(1) })"),
    true,
  ],
])('a model that %s', async ([, source, dependsOnZod]) => {
  const code = await bundled(source);
  expect(codeIdentity(code, { ...KERNEL, withZod: 'zod 2' }) !== codeIdentity(code, KERNEL)).toBe(dependsOnZod);
  expect(codeIdentity(code, { withZod: 'zod 1, kernel 2', withoutZod: 'kernel 2' })).not.toBe(
    codeIdentity(code, KERNEL),
  );
});

test.for(BUILT_IN_SCENARIOS)('the key of %s holds neither zod nor a text', async (name) => {
  const { definition, metrics, parameters } = (await builtInScenarios()).find((each) => each.definition.name === name);
  const { text, runsZod } = essentialCode(await builtInForIdentity(name));
  expect(runsZod).toBe(false);
  // A single word may be a name in the code too, and these phrases are also names of streams or disturbances.
  const alsoNames = ['switch failures', 'hot pairs', 'transfer policy'];
  const phrases = [definition, ...metrics, ...parameters]
    .flatMap(({ label, unit, description }) => [label, unit, description])
    .filter((phrase) => phrase?.includes(' ') && !alsoNames.includes(phrase));
  expect(phrases.length).toBeGreaterThan(10);
  expect(phrases.filter((phrase) => text.includes(JSON.stringify(JSON.stringify(phrase))))).toEqual([]);
  expect(text).toContain(JSON.stringify(JSON.stringify(name)));
});
