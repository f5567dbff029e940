/** What `status` and `cancel` do in Redis. Neither needs the secret. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { IncompleteError, InputError } from '../../support/errors.ts';
import { readTimeouts, type Timeouts } from '../../support/timeouts.ts';
import type { RedisAddress } from './address.ts';
import { connect, describeFailure } from './connect.ts';
import { CANCEL, channelOf } from './protocol.ts';
import { type Members, readRegistry, STUDIES, type StudyEntry } from './registry.ts';

const POLL_MS = 100;

type Query<Result> = (redis: Redis, timeouts: Timeouts) => Promise<Result>;

async function withConnection<Result>(address: RedisAddress, query: Query<Result>): Promise<Result> {
  const timeouts = readTimeouts();
  const redis = await connect(address, timeouts);
  try {
    return await query(redis, timeouts);
  } catch (error) {
    if (error instanceof InputError || error instanceof IncompleteError) throw error;
    throw new IncompleteError(`Redis at ${address.shown} ${describeFailure(redis, error)}.`);
  } finally {
    redis.disconnect();
  }
}

export const readStatus = (address: RedisAddress): Promise<Members> => withConnection(address, readRegistry);

/** Resolves once the run's coordinator has left. */
export function cancelRun(address: RedisAddress, run: string): Promise<StudyEntry> {
  return withConnection(address, async (redis, timeouts) => {
    const studies = await STUDIES.readLive(redis, timeouts);
    const study = studies.find(({ id }) => id === run.trim().toLowerCase());
    if (study === undefined) {
      const running = studies.map(({ id, name, directory }) => `${id} (${name}, into ${directory})`).join(', ');
      const choices = running === '' ? 'No study is running there.' : `Give one of: ${running}.`;
      throw new InputError(`There is no run with the id "${run}" on ${address.shown}. ${choices}`);
    }
    const deadline = performance.now() + timeouts.cancelMs;
    while ((await redis.publish(channelOf(study.id), CANCEL)) > 0) {
      if (performance.now() > deadline) {
        throw new IncompleteError(
          `The coordinator of ${study.id} has not answered in ${timeouts.cancelMs / 1000} s. It is process ${study.pid} on ${study.host}.`,
        );
      }
      await sleep(POLL_MS);
    }
    return study;
  });
}
