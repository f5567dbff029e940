import { hostname } from 'node:os';
import { hashOf } from '../../support/content.ts';
import { BUILT_IN_SCENARIOS, VERSION } from '../../support/installation.ts';
import { buildId, builtInBundle } from '../bundle.ts';
import type { Member } from './members.ts';
import { newId } from './protocol.ts';
import type { Secret } from './secret.ts';
import type { Signer } from './signer.ts';

/** Workers bring their own built-in scenarios, so one that was edited after the build must count as other code. */
export const codeId = (): string =>
  hashOf([buildId(), ...BUILT_IN_SCENARIOS.map((name) => builtInBundle(name).hash)].join()).slice(0, 12);

/** This process, under a fresh id. */
export function newMember({ fingerprint }: Signer, { source }: Secret): Member {
  const code = { version: VERSION, build: codeId() };
  return { id: newId(), host: hostname(), pid: process.pid, ...code, fingerprint, secretSource: source.slice(-1000) };
}
