/** run.json: the last study that ran in a directory, and enough about its scenario to analyse it without the code. */

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { codeOf, InputError, reasonOf } from '../../support/errors.ts';
import { MANIFEST_FILE } from '../../support/run-directory.ts';
import { hashSchema } from '../../workers/shard.ts';
import { storedStudySchema } from '../planners/sections.ts';
import type { Circumstances } from '../points/identity.ts';
import type { LoadedStudy } from '../points/load.ts';
import { metricSchema } from '../scenario/loaded.ts';
import { takesWholeNumbers } from '../scenario/parameters.ts';
import { bundlesOf } from '../scenario/policies.ts';
import { decisionsSchema } from './decisions.ts';
import { replaceFile } from './replace-file.ts';

const FORMAT_VERSION = 2;

const manifestSchema = z.object({
  formatVersion: z.int().min(1).max(FORMAT_VERSION),
  study: storedStudySchema,
  scenario: z.object({
    name: z.string(),
    code: hashSchema,
    /** The names in contents/ of its bundle, and of each policy's by the hash that points give it. */
    bundles: z.object({ code: hashSchema, policies: z.record(hashSchema, hashSchema) }).optional(),
    deterministic: z.boolean().optional(),
    parameters: z.array(
      z.object({
        name: z.string(),
        label: z.string(),
        unit: z.string().optional(),
        integer: z.boolean(),
        default: z.unknown().optional(),
      }),
    ),
    metrics: z.array(metricSchema.extend({ name: z.string(), label: z.string() })).min(1),
    drift: z.object({ metric: z.string(), threshold: z.number() }).optional(),
    secondStart: z.string().optional(),
  }),
  attempt: z.int().nonnegative(),
  origin: z.object({ at: z.iso.datetime(), label: z.string().optional(), commit: z.string().optional() }).optional(),
  /** A hash of where the study's file lies, as seen from the run. It tells apart two studies of one name. */
  source: hashSchema.optional(),
  warnings: z.array(z.string()),
  /** A copy of the log's finding that this code is not deterministic, so that one damaged line cannot undo it. */
  mismatch: z
    .object({
      type: z.literal('mismatch'),
      key: hashSchema,
      replication: z.int(),
      reason: z.string(),
      code: z.array(hashSchema).readonly().optional(),
    })
    .optional(),
  /** Absent until the run has finished, and in format 1. */
  decided: decisionsSchema.optional(),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function manifestOf(loaded: LoadedStudy, attempt: number): Manifest {
  const { study, scenario, inputWarnings } = loaded;
  return {
    formatVersion: FORMAT_VERSION,
    study,
    scenario: {
      name: scenario.definition.name,
      code: scenario.identity,
      bundles: bundlesOf(loaded),
      deterministic: scenario.definition.deterministic,
      parameters: scenario.parameters.map((parameter) => {
        const { name, label, unit } = parameter;
        return { name, label, unit, integer: takesWholeNumbers(parameter), default: parameter.default };
      }),
      metrics: [...scenario.metrics],
      drift: scenario.definition.instability?.drift,
      secondStart: scenario.definition.secondStart,
    },
    attempt,
    warnings: [...inputWarnings],
  };
}

/** The hashes of the scenario's code, and of the users' policies and the input files that the study has. */
export const codeOfStudy = ({ scenario, study }: Manifest): string[] => [
  scenario.code,
  ...Object.values(study.files).flatMap((hashes) => Object.values(hashes)),
];

export function circumstancesOf({ scenario, study, attempt }: Manifest): Circumstances {
  return { code: scenario.code, seed: study.seed, attempt };
}

/** Undefined if the directory has none. */
export async function readManifest(directory: string): Promise<Manifest | undefined> {
  const path = join(directory, MANIFEST_FILE);
  const foreign = (): InputError =>
    new InputError(
      `${directory} is not a run: its ${MANIFEST_FILE} is damaged or was not written by Croupier. If it was a run, delete ${MANIFEST_FILE} and run the study into it again.`,
    );
  let data: { formatVersion?: unknown } | null;
  try {
    data = JSON.parse(await readFile(path, 'utf8'));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error instanceof SyntaxError ? foreign() : new InputError(`Cannot read ${path}: ${reasonOf(error)}.`);
  }
  if (typeof data?.formatVersion === 'number' && data.formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `${path} has format version ${data.formatVersion}, and this Croupier reads up to ${FORMAT_VERSION}. Upgrade Croupier.`,
    );
  }
  const manifest = manifestSchema.safeParse(data).data;
  if (manifest === undefined) throw foreign();
  return manifest;
}

export function writeManifest(directory: string, manifest: Manifest): Promise<void> {
  return replaceFile(join(directory, MANIFEST_FILE), [`${JSON.stringify(manifest, null, 2)}\n`]);
}
