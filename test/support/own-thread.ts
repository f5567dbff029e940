// Runs a user's model in a real thread of the built pool, a shard at a time.
import { bundleOwnCode } from '../../coordinator/scenario/bundler.ts';
import { ThreadPool } from '../../workers/pool/thread-pool.ts';
import { model, sandbox } from './croupier.ts';

/** The source of a scenario with the one metric x. `top` comes before its definition. */
export const scenario = (members, top = '') => `${top}\n${model(`metrics: { x: {} }, ${members}`)}`;

/** The thread starts in a sandbox with these files, and with these variables added to its environment. */
export function ownThread(files = {}, variables = {}) {
  const box = sandbox(files);
  const home = process.cwd();
  process.chdir(box.folder);
  Object.assign(process.env, variables);
  const pool = new ThreadPool(1);
  box.onFinished(async () => {
    await pool.destroy();
    process.chdir(home);
    for (const name of Object.keys(variables)) delete process.env[name];
  });
  let written = 0;
  return {
    box,
    pool,
    /** Resolves to a function that makes the task for some replications of the scenario. */
    async tasksOf(source) {
      const name = `m${written++}.ts`;
      box.write(name, source);
      const { bundle } = await bundleOwnCode(box.path(name), box.folder);
      return (from = 0, count = 1, { params = {}, ...settings } = {}) => {
        const slices = [{ point: { key: '0'.repeat(32), params, inputs: {} }, from, count }];
        const shard = { id: 0, code: bundle.hash, policies: {}, seed: 1, budgetMs: 60_000, slices, ...settings };
        return { shard, fetchText: () => bundle.text };
      };
    },
    /** Resolves to a function that runs some replications of the scenario. */
    async load(source) {
      const taskOf = await this.tasksOf(source);
      return (...range) => pool.run(taskOf(...range));
    },
  };
}
