// The pages that the browser is shown, all made by the command.
import { expect } from 'vitest';
import { model } from '../support/croupier.ts';
import { HOSTILE_MODEL, hostileStudy } from './hostile.ts';

const MODEL = model(`params: z.object({
    policy: z.enum(['first-come', 'shortest-job', 'round-robin']).default('first-come'),
    load: z.number().default(0.5), serversPerRack: z.number().default(1), shift: z.number().default(0) }),
  metrics: { responseTime: { unit: 's', better: 'lower', kind: 'averaged' }, cost: { better: 'lower' } },
  run({ params: { policy, load, serversPerRack, shift }, stream }) {
    const noise = stream(policy).uniform();
    return { responseTime: 100 * (shift + policy.length / serversPerRack + noise) / (1.1 - load), cost: serversPerRack + noise };
  }`);

/** No axis can be drawn for its second metric, and one replication fails on a file with a long path. */
const FAULTY_MODEL = model(`params: z.object({ load: z.number().default(0.5) }),
  metrics: { responseTime: { unit: 's' }, dust: {} },
  run({ params: { load }, replication, stream }) {
    if (load > 0.7 && replication === 3) throw new Error("no such file, open '/home/ann/${'long'.repeat(20)}.csv'");
    return { responseTime: load + stream('a').uniform(), dust: 1e-320 * (5 + load) };
  }`);

const POLICIES = 'policy: [first-come, shortest-job, round-robin]';
const STUDIES = {
  'one point': '',
  'one axis': 'sweep: { load: [0.2, 0.4, 0.6, 0.8] }',
  'three axes': `sweep: { ${POLICIES}, load: [0.2, 0.4, 0.6, 0.8], serversPerRack: [1, 2, 4] }
robustness: { along: load, nominal: 0.4 }`,
  '3,000 points': `sweep: { ${POLICIES}, load: { from: 0.02, to: 1, step: 0.02 }, serversPerRack: { from: 1, to: 20, step: 1 } }`,
};

export const PAGES = {
  ...Object.fromEntries(Object.keys(STUDIES).map((name) => [name, `runs/${name}/report.html`])),
  'hostile text': 'runs/hostile/report.html',
  'failures and a figure that is left out': 'runs/faulty/report.html',
  'the gate': 'gate.html',
  'the history': 'history.html',
};

export async function makePages(box) {
  box.write('m.ts', MODEL);
  for (const [name, study] of Object.entries(STUDIES))
    box.write(`${name}.yaml`, `scenario: ./m.ts\nreplications: 20\n${study}\n`);
  box.write('h/m.ts', HOSTILE_MODEL);
  box.write('h/hostile.yaml', hostileStudy([1, 2]));
  await box.ok(['run', ...Object.keys(STUDIES).map((name) => `${name}.yaml`), 'h/hostile.yaml', '--threads', '1']);
  await box.ok(['run', 'one axis.yaml', '--set', 'shift=2', '--out', 'later', '--threads', '1']);
  box.write('faulty.ts', FAULTY_MODEL);
  box.write('faulty.yaml', `scenario: ./faulty.ts\nreplications: 20\n${STUDIES['one axis']}\n`);
  expect((await box.start('run faulty.yaml --threads 1')).exitCode).toBe(3);
  expect((await box.start(['compare', 'runs/one axis', 'later', '--page', 'gate.html'])).exitCode).toBe(1);
  await box.ok(['history', 'runs/one axis', 'later']);
}
