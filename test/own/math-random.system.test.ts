import { expect, test } from 'vitest';
import { sandbox } from '../support/croupier.ts';

test('a policy that uses Math.random gives the same rows in a thread and through Redis', async () => {
  const box = sandbox({
    's.yaml': 'scenario: locality\nparams: { servers: 20, racks: 2, tasks: 500, policy: ./p.ts }\nreplications: 4',
    'p.ts': `import { definePolicy, NONE, TaskQueues } from 'croupier/locality';
      export default definePolicy({ name: 'any', create({ cluster }) {
        const queues = new TaskQueues(cluster.servers);
        return {
          arrived(task) {
            const server = cluster.replica(task, Math.floor(Math.random() * cluster.replicas));
            return cluster.isIdle(server) ? server : (queues.push(server, task), NONE);
          },
          finished: (server) => queues.shift(server),
        };
      } });`,
  });
  await box.ok('run s.yaml --threads 1 --no-report --out thread');
  await box.ok('run s.yaml --workers 1 --no-report --out redis');
  expect(await box.csv('redis', 'replications')).toBe(await box.csv('thread', 'replications'));
});
