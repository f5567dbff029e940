// Model files, profiles, parameters and policies that are wrong.
import { expect, test } from 'vitest';
import scenario from '../../../scenarios/inter-dc/index.ts';
import { DEFAULT_MODEL, modelWith } from '../../../scenarios/inter-dc/model.ts';
import { modelText, readModel } from '../../../scenarios/inter-dc/model-file.ts';
import { readProfile } from '../../../scenarios/inter-dc/profile-file.ts';
import { definePlacement, defineTransferPolicy } from '../../../scenarios/inter-dc/toolkit.ts';
import { readContents, setUp, simulate } from '../../support/simulate.ts';
import { once } from './support.ts';

const site = (name, core = true) => ({ name, core, weight: 0.5, utcOffset: 0 });
const two = [
  { name: 'a', share: 0.5 },
  { name: 'b', share: 0.5 },
];

test('an empty model file and a written one both give the default model', async () => {
  for (const text of ['{}', modelText(DEFAULT_MODEL)])
    expect((await readContents(readModel, text)).data).toEqual(DEFAULT_MODEL);
});

test.each([
  [{ sites: [site('A'), site('B')] }, 'Give links too'],
  [{ sites: [site('A'), site('a')] }, 'two sites are called a'],
  [{ sites: [site('A'), site('B'), site('C')] }, 'sum to 1.5'],
  [{ sites: [site('A', false), site('B', false)] }, 'no site is a core site'],
  [{ links: [{ a: 'DAX', b: 'LON' }] }, 'links[0] names LON, which is no site'],
  [{ links: [{ a: 'DAX', b: 'DAX' }] }, 'both ends'],
  [
    {
      links: [
        { a: 'DAX', b: 'DCP' },
        { a: 'DCP', b: 'DAX' },
      ],
    },
    'linked twice',
  ],
  [{ links: [{ a: 'DAX', b: 'DCP' }] }, 'no route leads from DAX to PAO'],
  [{ outages: [{ a: 'HK', b: 'UK', fromSlot: 0, toSlot: 1 }] }, 'have no link'],
  [{ outages: [{ a: 'HK', b: 'PAO', fromSlot: 5, toSlot: 5 }] }, 'must be above fromSlot'],
  [{ backgroundPairs: [{ from: 'DAX', to: '__proto__' }] }, 'which is no site'],
  [{ services: two.map((service) => ({ ...service, ports: [80] })) }, 'port 80 belongs to a already'],
  [{ correlation: [[1]] }, '6 rows of 6'],
  [
    {
      services: two,
      correlation: [
        [1, 0.2],
        [0.3, 1],
      ],
    },
    'symmetric',
  ],
  [
    {
      services: two,
      correlation: [
        [1, 1],
        [1, 1],
      ],
    },
    'not positive definite',
  ],
  [{ link: [] }, 'unknown key'],
])('the model %j is refused', (model, message) =>
  expect(readContents(readModel, JSON.stringify(model))).rejects.toThrow(message),
);

test.each([
  [`total\n${'1\n'.repeat(300)}`, 'has 300 rows'],
  [`total\n${'0\n'.repeat(288)}`, '0 in every row'],
  ['total\n-1\n', 'total is -1'],
  ['other\n1\n', 'no column named total'],
])('profile %# is refused', (text, message) =>
  expect(readContents(readProfile, text, { profileColumn: 'total' })).rejects.toThrow(message),
);

test('points that cannot run are refused, and doubtful ones get a warning', () => {
  const services = Array.from({ length: 13 }, (_, at) => ({ name: `s${at}`, share: 1 / 13, ports: [] }));
  const backgroundPairs = new Array(1000).fill({ from: 'DAX', to: 'UK', weight: 0 });
  expect(() => once({ placement: 'co-locate' }, { services })).toThrow('at most 12 services, not 13');
  expect(() => once({ observeSite: 'LON' })).toThrow('Use one of DAX, DCP, PAO, HK, UK');
  expect(() => once({ days: 40 }, { backgroundPairs })).toThrow(
    'the limit for this many links and background pairs is 34',
  );
  expect(setUp(scenario, {}).warnings).toEqual([]);
  expect(setUp(scenario, { linkGbps: 9 }).warnings).toEqual([expect.stringContaining('more than its capacity')]);
});

test("a policy's wrong answer is named", () => {
  const placing = (answer) => () => once({ placement: definePlacement({ name: 'mine', create: () => answer }) });
  const sending = (answer) => () =>
    once({ transferPolicy: defineTransferPolicy({ name: 'mine', create: () => answer }) });
  expect(placing([0, 0])).toThrow('placement mine returned an array from create');
  expect(placing({ homes: [0, 0, 0, 3, 0, 0] })).toThrow('gave news the home 3');
  expect(sending({})).toThrow('an object with a method room');
  expect(sending({ room: () => Number.NaN })).toThrow('in slot 0, transferPolicy mine returned NaN from room');
  const room = (_link, _batch, slot) => (slot < 3 ? 1 : JSON.parse('{'));
  expect(sending({ room })).toThrow('in slot 3, transferPolicy mine failed in room: ');
  expect(sending(undefined)).toThrow('in slot 0, transferPolicy mine returned undefined from create');
  expect(placing({ homes: [] })).toThrow('at time 0, while planning, placement mine returned');
});

test('a trace shows outages and loads, and changes no result', () => {
  const events = [];
  const trace = {
    span: (...event) => events.push(event),
    counter: (name, time, value) => time === 0 && events.push([name, value > 0]),
  };
  const outages = [
    { a: 'HK', b: 'PAO', fromSlot: 600, toSlot: 612 },
    { a: 'UK', b: 'DCP', fromSlot: 860, toSlot: 900 },
  ];
  const traced = simulate(scenario, { days: 1 }, { trace, files: { modelFile: modelWith({ outages }) } });
  expect(traced).toEqual([once({ days: 1 }, { outages })]);
  expect(events).toContainEqual(['link PAO–HK', 'down', 180_000, 183_600]);
  expect(events).toContainEqual(['link DCP–UK', 'down', 258_000, 259_200]);
  expect(events).toContainEqual(['DAX to DCP: load (Gb/s)', true]);
});
