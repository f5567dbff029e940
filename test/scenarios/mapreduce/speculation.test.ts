import fc from 'fast-check';
import { sum } from 'simple-statistics';
import { expect, test } from 'vitest';
import { lowerQuartile } from '../../../scenarios/engines/cluster/speculation/late.ts';
import { holds, nodeType, recorder, runJob } from './support.ts';

const rising = (a, b) => a - b;

function quartile(values) {
  const sorted = values.toSorted(rising);
  const place = (sorted.length - 1) / 4;
  return sorted[Math.floor(place)] + (place % 1) * (sorted[Math.ceil(place)] - sorted[Math.floor(place)]);
}

/** One stage on one-slot nodes, second by second, with every heartbeat. `seconds[task][attempt]` are whole numbers. */
function plainRun(rule, nodes, seconds, minAge) {
  const finished = new Map();
  const launches = [];
  let running = [];
  let ring = 0;
  let started = 0;
  for (let now = 0; finished.size < seconds.length; now++) {
    for (const attempt of running.toSorted((a, b) => a.node - b.node)) {
      if (attempt.start + attempt.seconds === now && !finished.has(attempt.task)) finished.set(attempt.task, attempt);
    }
    running = running.filter(({ task }) => !finished.has(task));
    const free = () =>
      Array.from({ length: nodes }, (_, step) => (ring + step) % nodes).filter((id) =>
        running.every(({ node }) => node !== id),
      );
    const launch = (task, node, backup) => {
      running.push({ task, node, backup, start: now, seconds: seconds[task][+backup] });
      launches.push(`job 0 s ${task} on ${node} at ${now}`);
      ring = node + 1;
    };
    while (started < seconds.length && free().length > 0) launch(started++, free()[0], false);
    if (now % 3 !== 0 || started < seconds.length) continue;

    const done = [...finished.values()];
    const progress = (attempt) => (done.includes(attempt) ? 1 : (now - attempt.start) / attempt.seconds);
    const ofTask = (task) => [...running, ...done].filter((attempt) => attempt.task === task);
    let chosen = running.filter(({ task, start }) => ofTask(task).length === 1 && now - start >= minAge);
    let suits = () => true;
    let room = Infinity;
    if (rule === 'hadoop') {
      const mean = sum(seconds.map((_, task) => Math.max(...ofTask(task).map(progress)))) / seconds.length;
      chosen = chosen.filter((attempt) => progress(attempt) < mean - 0.2 - 1e-9);
    } else {
      const bound = quartile([...running.filter(({ start }) => start < now), ...done].map((each) => 1 / each.seconds));
      chosen = chosen.filter((each) => 1 / each.seconds < bound - 1e-12);
      chosen.sort((a, b) => b.start + b.seconds - (a.start + a.seconds));
      // Equal times left differ by rounding in the engine.
      if (new Set(chosen.map((each) => each.start + each.seconds)).size < chosen.length) return undefined;
      const sums = Array.from({ length: nodes }, (_, id) =>
        sum([...running, ...done].filter(({ node }) => node === id).map(progress)),
      );
      suits = (id) => sums[id] >= quartile(sums) - 1e-9;
      room = Math.max(1, Math.floor(nodes / 10)) - running.filter(({ backup }) => backup).length;
    }
    for (const { task } of chosen) {
      const node = free().find(suits);
      if (node !== undefined && room-- > 0) launch(task, node, true);
    }
  }
  return launches.sort();
}

test.each(['hadoop', 'late'])('%s starts the backups that a run with every heartbeat starts', (speculation) => {
  const time = fc.integer({ min: 5, max: 200 });
  const stages = fc.array(fc.tuple(time, time), { minLength: 2, maxLength: 30, size: 'max' });
  let backups = 0;
  holds(
    80,
    fc.integer({ min: 2, max: 24 }),
    stages,
    fc.constantFrom(1, 20, 60),
    (nodes, seconds, speculationMinAge) => {
      const expected = plainRun(speculation, nodes, seconds, speculationMinAge);
      fc.pre(expected !== undefined);
      const trace = recorder();
      const stage = {
        name: 's',
        tasks: seconds.map(() => ({ cpu: 1 })),
        noise: (_, task, attempt) => seconds[task][attempt],
      };
      backups += runJob(new Array(nodes).fill(nodeType()), { speculation, speculationMinAge }, stage, { trace }).usage
        .backups;
      expect(trace.attempts.map(({ name, node, start }) => `${name} on ${node} at ${start}`).sort()).toEqual(expected);
    },
  );
  expect(backups).toBeGreaterThan(50);
});

test('tasks that are alike get no backups', () => {
  const stage = { tasks: new Array(7).fill({ cpu: 333.3, diskMb: 777.7 }) };
  for (const speculation of ['hadoop', 'late']) {
    expect(runJob(new Array(12).fill(nodeType()), { speculation, taskStartup: 0.7 }, stage).usage.backups).toBe(0);
  }
});

test('progress is the served share of the uncontended time', () => {
  // 10 s of start-up, 20 s of network and 70 s of CPU, which a second attempt on the same link stretches to 120 s.
  const seen = [];
  const scheduler = (view) => ({
    next() {
      const [attempt] = view.nodes[0].attempts;
      if (view.now > 0) seen.push(attempt && view.progress(attempt));
      else if (view.nodes[0].running === 2) for (const time of [5, 30, 85]) view.wakeAt(time);
      const waits = view.nodes[0].running === 2;
      return waits ? undefined : { task: view.runnableJob().firstTask(), node: view.nodes[0] };
    },
  });
  runJob(
    [nodeType({ cores: 3 })],
    { taskStartup: 10 },
    { tasks: new Array(3).fill({ cpu: 70, netMb: 2000 }) },
    { scheduler },
  );
  expect(seen.slice(0, 5)).toEqual([0.05, 0.1, 0.2, 0.3, 0.65].map((share) => expect.closeTo(share, 12)));
});

test('the quartile of two sorted lists is that of their union', () => {
  holds(200, fc.array(fc.nat(20), { minLength: 1 }), fc.array(fc.nat(20)), (a, b) => {
    expect(lowerQuartile(a.toSorted(rising), b.toSorted(rising))).toBe(quartile([...a, ...b]));
  });
});
