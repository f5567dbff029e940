// Seeded faults on real processes and a real Redis. `npm run test:chaos` runs 50 rounds, and CROUPIER_CHAOS_SEED picks others.
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seededStreams } from '../../scenarios/kernel/stream-source.ts';
import { calmTables, heldModel, REAL_TIMEOUTS, SECRET, SHORT_TIMEOUTS } from '../support/cluster.ts';
import { sandbox, until } from '../support/croupier.ts';
import { allGone, descendants, processes } from '../support/processes.ts';
import { startProxy, startRedis } from '../support/redis.ts';

const { ROUNDS, TIMEOUTS, SILENCE_MS } =
  import.meta.env.MODE === 'full'
    ? { ROUNDS: 50, TIMEOUTS: REAL_TIMEOUTS, SILENCE_MS: 8000 }
    : { ROUNDS: 3, TIMEOUTS: SHORT_TIMEOUTS, SILENCE_MS: 3000 };
const SEED = Number(process.env.CROUPIER_CHAOS_SEED ?? 1);
const FAULTS_A_ROUND = 8;

/** A scenario of a user's that mostly waits, and a built-in one with an input file and the secret from the user's file. */
const STUDIES = [
  {
    total: 2 * 600,
    env: { CROUPIER_SECRET: SECRET },
    files: {
      's.yaml':
        'scenario: ./m.ts\nparams: { ms: 20 }\nsweep: { scale: [1, 2] }\ncompare: { by: scale }\nreplications: 600',
      'm.ts': heldModel(),
    },
    // No replication waits for another, so many threads give the calm tables sooner.
    calm: '--threads 8',
  },
  {
    total: 2 * 15_000,
    env: {},
    files: {
      's.yaml':
        'scenario: workflow\nparams: { workflow: w.csv, mtbf: 20000 }\nsweep: { policy: [daly, fausit] }\nreplications: 15000',
      'w.csv': `id,runtime,parents\n${Array.from({ length: 600 }, (_, at) => `t${at},${900 + at},${at > 9 ? `t${at - 10}` : ''}\n`).join('')}`,
    },
    calm: '--threads 1',
  },
];

class Round {
  /** Every process that the commands were seen to start. */
  offspring = [];
  /** Faults that mend themselves after a while. */
  mending = [];

  constructor(box, chance, env) {
    Object.assign(this, { box, chance, env });
  }

  async start() {
    const { box } = this;
    this.redis = await startRedis(box);
    const proxy = () => startProxy(box, box.path('redis.sock'));
    this.coordinator = { proxy: await proxy(), words: 'run s.yaml --no-report' };
    this.workers = [
      { proxy: await proxy(), words: 'worker --threads 1' },
      { proxy: await proxy(), words: 'worker --threads 2' },
    ];
    for (const member of [this.coordinator, ...this.workers]) this.launch(member);
  }

  launch(member) {
    member.process = this.box.start(member.words, {
      env: { ...this.env, CROUPIER_TIMEOUTS: TIMEOUTS, CROUPIER_REDIS_URL: member.proxy.url },
    });
    // A command that starts while Redis is away ends at once, and a batch system would start it again.
    const { process: started } = member;
    void started.then(async ({ stderr }) => {
      if (!stderr.includes('Cannot use Redis')) return;
      await sleep(300);
      if (member.process === started && !this.over) this.launch(member);
    });
  }

  async childrenOf({ process: { pid } }) {
    const children = descendants(await processes(), pid).map((child) => child.pid);
    this.offspring.push(...children);
    return children;
  }

  async replace(member, signal, meanwhile = () => {}) {
    await this.childrenOf(member);
    member.process.kill(signal);
    member.process.kill('SIGCONT');
    await member.process;
    meanwhile();
    this.launch(member);
  }

  /** Half the time, for long enough that the member is given up for lost. */
  forAWhile(mend) {
    const ms = this.chance.bernoulli(0.5) ? this.chance.uniform(200, 2000) : SILENCE_MS * this.chance.uniform(1, 1.4);
    this.mending.push(sleep(ms).then(mend));
  }

  async withoutRedis(stop, start) {
    await stop();
    await sleep(this.chance.uniform(0, 1500));
    await start();
  }

  harmLog(harm) {
    const path = this.box.path('runs/s/results.jsonl');
    return this.replace(this.coordinator, 'SIGKILL', () => harm(path, readFileSync(path)));
  }

  faults() {
    const { chance, redis, coordinator } = this;
    const worker = this.workers[chance.integer(this.workers.length)];
    const freeze = ({ process: frozen }) => frozen.kill('SIGSTOP') && this.forAWhile(() => frozen.kill('SIGCONT'));
    const stall = ({ proxy }) => {
      proxy.stall();
      this.forAWhile(proxy.mend);
    };
    const maxmemory = (bytes) => () => redis.client.config('SET', 'maxmemory', bytes);
    return {
      'kill a worker': () => this.replace(worker, 'SIGKILL'),
      'stop a worker': () => this.replace(worker, 'SIGTERM'),
      'freeze a worker': () => freeze(worker),
      "kill a worker's threads": async () => {
        for (const pid of await this.childrenOf(worker)) await this.box.spawn('kill', ['-KILL', String(pid)]);
      },
      "cut a worker's connections": () => worker.proxy.cut(),
      "stall a worker's connections": () => stall(worker),
      "forget a worker's connections": () => worker.proxy.forget(),
      "cut the coordinator's connections": () => coordinator.proxy.cut(),
      "stall the coordinator's connections": () => stall(coordinator),
      'freeze the coordinator': () => freeze(coordinator),
      'kill the coordinator': () => this.replace(coordinator, 'SIGKILL'),
      'tear the log': () => this.harmLog((path, bytes) => truncateSync(path, bytes.length - 1 - chance.integer(200))),
      'damage the log': () =>
        this.harmLog((path, bytes) => writeFileSync(path, bytes.fill('#', ...this.spanIn(bytes)))),
      'restart Redis with its data': () => this.withoutRedis(() => redis.stop({ keepData: true }), redis.start),
      'restart Redis empty': () => this.withoutRedis(redis.stop, redis.start),
      'flush Redis': () => redis.client.flushall(),
      'fill Redis': () => this.withoutRedis(maxmemory(1), maxmemory(0)),
    };
  }

  spanIn(bytes) {
    const from = this.chance.integer(bytes.length - 8);
    return [from, from + 8];
  }
}

test.concurrent.for([...Array(ROUNDS).keys()])(
  'round %i ends with the bytes of a calm run',
  { timeout: 400_000 },
  async (number, context) => {
    const { total, env, files, calm } = STUDIES[number % 3 === 2 ? 1 : 0];
    const box = sandbox(files, context.onTestFinished);
    const chance = seededStreams(SEED)(number)('chaos');
    const round = new Round(box, chance, env);
    context.onTestFinished(() => {
      round.over = true;
    });
    const story = [];
    const told = () =>
      [story.join(', '), ...[round.coordinator, ...round.workers].map((member) => member.process.said)].join('\n---\n');
    await round.start();

    for (let step = 1; step <= FAULTS_A_ROUND; step++) {
      await until(
        () => box.computed('runs/s') >= (0.7 * total * step) / FAULTS_A_ROUND,
        () => `the study goes on:\n${told()}`,
      );
      const faults = Object.entries(round.faults());
      const [name, strike] = faults[chance.integer(faults.length)];
      story.push(round.coordinator.process.exitCode === 0 ? `(too late to ${name})` : name);
      await strike();
    }
    const ended = ({ process: { exitCode, said } }) => exitCode !== null && !said.includes('Cannot use Redis');
    await until(
      () => ended(round.coordinator),
      () => `the study ends:\n${told()}`,
    );
    expect(round.coordinator.process.exitCode, told()).toBe(0);
    await context.annotate(story.join(', '));

    const expected = await calmTables(box, calm);
    expect(
      box.tables('runs/s').map((table, at) => table === expected[at]),
      told(),
    ).toEqual([true, true, true]);
    expect(box.computed('runs/s'), told()).toBe(total);

    await Promise.all(round.mending);
    round.over = true;
    for (const worker of round.workers) {
      await round.childrenOf(worker);
      worker.process.kill('SIGKILL');
    }
    await until(() => allGone(round.offspring), 'no process is left');
  },
);
