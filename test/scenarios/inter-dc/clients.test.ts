// Whatever ports and addresses a big client has, its bytes count as client traffic and its network is never printed.
import { describe, expect, test } from 'vitest';
import { readModel } from '../../../scenarios/inter-dc/model-file.ts';
import { readProfile } from '../../../scenarios/inter-dc/profile-file.ts';
import { sandbox } from '../../support/croupier.ts';
import { readContents } from '../../support/simulate.ts';
import { csvOf, fitTo } from './support.ts';

const CLIENTS = /198\.18|203\.0|2001:db8|10\.99/i;
const BIG = { sa: '10.1.0.10', sp: 8443, da: '203.0.113.77', dp: 40001, pr: 'TCP', ibyt: 2e8 };

/** A day in which a web server sends 10 MB an hour to each of 60 networks, with `more` in each hour. */
function dayWith(more) {
  const web = Array.from({ length: 60 }, (_, at) => ({ ...BIG, sp: 443, da: `198.18.${at}.7`, ibyt: 1e7 }));
  const hours = Array.from({ length: 24 }, (_, hour) => `2024-01-01 ${String(hour).padStart(2, '0')}:00:00`);
  return csvOf(hours.flatMap((ts) => [...web, ...more].map((flow) => ({ ...flow, ts, td: 3600 }))));
}

/** DAX has 0.28 of the clients, and half as much again passes for its D2C. */
const clientGbpsFor = (bytesPerHour) => (8 * bytesPerHour) / 3600e9 / 0.28 / 1.5;

test.each(
  Object.entries({
    'on a port of no service': {},
    'in IPv6': { da: '2001:db8:77::5' },
    'in IPv4 written as IPv6': { da: '::ffff:203.0.113.77' },
    'in a private network': { da: '10.99.0.5' },
    'that uploads': { sa: BIG.da, sp: BIG.dp, da: BIG.sa, dp: BIG.sp },
    'that calls a port above its own': { sp: 50051 },
    'in a tunnel with one port at both ends': { pr: 'UDP', sp: 4500, dp: 4500 },
    'in a protocol without ports': { pr: 'GRE' },
    'with most of the bytes': { ibyt: 5e10 },
  }),
)('a client %s is fitted as a client', async (_, change) => {
  const big = { ...BIG, ...change };
  const { said, study, model } = await fitTo({ 'flows.csv': dayWith([big]) });
  expect(study.params.clientGbps / clientGbpsFor(6e8 + big.ibyt)).toBeCloseTo(1, 5);
  expect(said).toContain('front ends: 10.1.0.0/24 (DAX)\nInferred back ends: none\n');
  expect(said + JSON.stringify([study, model])).not.toMatch(CLIENTS);
});

describe('a public network is counted and not named', () => {
  test.each(['203.0.113.77', '2001:db8:77::5'])('if %s passes for a back end', async (da) => {
    const { said } = await fitTo({ 'flows.csv': dayWith([{ ...BIG, da, sp: 40001, dp: 873 }]) });
    expect(said).toContain('back ends: 1 not named\n');
    expect(said).not.toMatch(CLIENTS);
  });

  test('if it passes for a front end', async () => {
    const scan = Array.from({ length: 50 }, (_, at) => ({ ...BIG, sa: BIG.da, sp: 80, da: `10.5.${at}.1` }));
    const { said } = await fitTo({ 'flows.csv': dayWith(scan) });
    expect(said).toContain('front ends: 10.1.0.0/24 (DAX), 1 not named\n');
    expect(said).not.toMatch(CLIENTS);
  });
});

test.each([
  ['a profile, with no header', readProfile, '2024-01-01 00:00:00,203.0.113.77,2001:DB8::7\n', 'total', '00:00:00,'],
  ['a profile of addresses', readProfile, 'da\n2001:db8:77::5\n', 'da', 'must be a plain number'],
  ['a profile with a wide row', readProfile, 'bytes,da\n1,203.0.113.77,2\n', 'bytes', 'has 3 cells'],
  ['a model', readModel, 'x,203.0.113.77,10.1.0.10,443,40001\n', '', 'the JSON is malformed'],
])('records given as %s are refused without their addresses', async (_, read, text, profileColumn, fault) => {
  const { message } = await readContents(read, text, { profileColumn }).catch((error) => error);
  expect(message).toContain(fault);
  expect(message).not.toMatch(CLIENTS);
});

test('the command prints and writes no client, and quotes no bad row', async () => {
  const flows = `${dayWith([BIG])}203.0.113.77,2001:db8::7\n`;
  const box = sandbox({ 'flows.csv': flows, 'bare.csv': flows.slice(flows.indexOf('\n') + 1) });
  const { stdout, stderr } = await box.ok('init inter-dc --from flows.csv');
  expect(stderr).toContain('1 of 1465 rows left out');
  expect(stdout + stderr + box.read('inter-dc-model.json')).not.toMatch(CLIENTS);
  box.write('s.yaml', 'scenario: inter-dc\nparams: { profileFile: bare.csv }');
  const refused = await box.start('check s.yaml');
  expect(refused.stderr).toMatch(/bare\.csv.*has no column named total/);
  expect(refused.stderr).not.toMatch(CLIENTS);
});
