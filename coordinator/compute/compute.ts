import { VERSION } from '../../support/installation.ts';
import type { Executor, Progress } from '../../workers/executor.ts';
import type { Difference } from '../dispatch/determinism-check.ts';
import { dispatch } from '../dispatch/dispatcher.ts';
import type { ModelSettings } from '../dispatch/in-flight.ts';
import { Recheck } from '../dispatch/recheck.ts';
import { admitReads } from '../dispatch/result-recorder.ts';
import { allPlans, type Plan, type Rise, riseSentences } from '../planners/planner.ts';
import type { Claim } from '../run/claim.ts';
import { fingerprintOf, removeDerivedFiles } from '../run/derived-files.ts';
import type { LoadedStudy } from '../run/load-study.ts';
import { findingFor, type Manifest, manifestOf, writeManifest } from '../run/manifest.ts';
import { bundlesOf } from '../scenario/policies.ts';
import { storeContents } from '../store/contents.ts';
import { LogWriter } from '../store/log-writer.ts';
import type { MismatchRecord } from '../store/records.ts';
import { checkedAttempt, openAttempts, PlannedAttempt } from './attempt.ts';
import { announce, continues, refuseTakeover, type TakeoverOptions } from './changes.ts';

export interface Supervision {
  /** Aborting keeps all finished shards, ends what was started, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  readonly onMessage?: (message: string) => void;
}

type Options = Supervision & TakeoverOptions & Pick<Manifest, 'origin' | 'source'>;

function modelOf(loaded: LoadedStudy): ModelSettings {
  const { study, scenario, ownCode } = loaded;
  return {
    ...bundlesOf(loaded),
    seed: study.seed,
    timeoutSeconds: study.timeout,
    metrics: scenario.metrics.map(({ name }) => name),
    repeatable: scenario.definition.deterministic !== false,
    ownCode,
  };
}

/** One `run` command on a claimed directory. */
class Computation {
  private readonly model: ModelSettings;
  private readonly say: (message: string) => void;
  /** What run.json holds just now. */
  private published?: Manifest;
  private executor?: Executor;
  private log?: LogWriter;

  constructor(
    private readonly directory: string,
    private readonly claim: Claim,
    private readonly loaded: LoadedStudy,
    private readonly startExecutor: () => Promise<Executor>,
    private readonly options: Options,
    private readonly clock: () => number,
  ) {
    this.model = modelOf(loaded);
    this.say = options.onMessage ?? ((): void => {});
    this.published = claim.previous;
  }

  async run(): Promise<Manifest> {
    const { directory, claim, loaded, model, options } = this;
    const { index, previous } = claim;
    const mismatch = findingFor(manifestOf(loaded), index, previous?.mismatch);
    const chosen = await this.chooseAttempt(mismatch !== undefined);
    const manifest = Object.assign(chosen.manifest, { source: options.source, mismatch });
    refuseTakeover(directory, previous, manifest, options, chosen.change);
    const missing = announce(claim, chosen, loaded.points.length, this.say);
    const keepsPrevious = this.holdsUnrepeatable(manifest);
    if (keepsPrevious) this.say('The last finished results stay in place until these are finished.');
    manifest.origin = this.originOf(manifest, missing, keepsPrevious);

    // A command that was stopped after its last result has not yet checked that the model repeats.
    const computes = missing > 0 || (model.repeatable && model.ownCode && !index.finished);
    // The executor starts first, so that a Redis out of reach leaves the directory as it was.
    const executor = computes ? await this.obtainExecutor() : undefined;
    options.signal?.throwIfAborted();
    await storeContents(directory, loaded.contents);
    // A directory with a log is a run at every step. Otherwise, the log gets a study's points before run.json names them.
    if (previous === undefined) await this.publish(manifest);
    const log = await LogWriter.open(index);
    this.log = log;
    await log.append(chosen.newRecords());
    if (mismatch !== undefined && !index.mismatches.has(mismatch.key)) await log.append([mismatch]);
    if (executor !== undefined) {
      // Tables from before must not be taken for this command's, should it be interrupted.
      if (previous !== undefined && !keepsPrevious) await this.publish(manifest, true);
      await this.drive(chosen, executor, log, keepsPrevious);
    }
    const finished = { ...manifest, decided: chosen.planner.decide() };
    await this.publish(finished);
    const { attempt } = manifest;
    // What cannot be reused is never topped up either, so an attempt is over even if some of it failed.
    if (computes || attempt >= index.nextAttempt)
      await log.append([{ type: 'finish', attempt, at: new Date().toISOString() }]);
    return finished;
  }

  async close(): Promise<void> {
    await Promise.all([this.executor?.close(), this.log?.close()]);
  }

  private async obtainExecutor(): Promise<Executor> {
    this.executor ??= await this.startExecutor();
    return this.executor;
  }

  /** Built-in code depends on nothing outside its key, and code that is known not to repeat would fail any check. */
  private chooseAttempt(knownToDiffer: boolean): PlannedAttempt | Promise<PlannedAttempt> {
    const { loaded, model, claim } = this;
    if (!model.ownCode || knownToDiffer)
      return new PlannedAttempt(loaded, claim.index, openAttempts(loaded, claim.index)[0]);
    const recheck = new Recheck(model, claim.index, this.say, this.options.signal);
    return checkedAttempt(loaded, model, claim.index, recheck, () => this.obtainExecutor());
  }

  /** Whether the directory shows finished results that no later command could bring back. */
  private holdsUnrepeatable(manifest: Manifest): boolean {
    const { previous, index } = this.claim;
    if (previous === undefined || previous.attempt >= index.nextAttempt) return false;
    const sameModel = previous.scenario.name === manifest.scenario.name;
    return previous.scenario.deterministic === false || (sameModel && !this.loaded.scenario.reusable);
  }

  private originOf(manifest: Manifest, missing: number, keepsPrevious: boolean): Manifest['origin'] {
    const { previous } = this.claim;
    const { origin } = this.options;
    if (previous?.origin === undefined || origin === undefined || origin.label !== undefined) return origin;
    const { label } = previous.origin;
    const continued = !keepsPrevious && continues(previous, manifest);
    // A command that computes nothing and names nothing leaves a run where it stands in its history.
    const untouched =
      missing === 0 && previous.scenario.code === manifest.scenario.code && previous.attempt === manifest.attempt;
    return { ...(untouched ? previous.origin : origin), label: continued ? label : undefined };
  }

  /** Makes `manifest` the directory's, and first removes what was derived from the one before. */
  private async publish(manifest: Manifest, evenIfSame = false): Promise<void> {
    const { directory, published } = this;
    if (published !== undefined) {
      if (!evenIfSame && fingerprintOf(published) === fingerprintOf(manifest)) return;
      await removeDerivedFiles(directory, published);
    }
    await writeManifest(directory, manifest);
    this.published = { ...manifest };
  }

  private async drive(
    chosen: PlannedAttempt,
    executor: Executor,
    log: LogWriter,
    keepsPrevious: boolean,
  ): Promise<void> {
    const { manifest, planner, doubted } = chosen;
    const { model, say, clock } = this;
    const { signal, onProgress } = this.options;
    const attempt = { code: manifest.scenario.code, attempt: manifest.attempt };
    const reads = this.claim.index.readsOf(attempt);
    const onMismatch = async ({ key, replication, change, advice }: Difference): Promise<void> => {
      const { inputs, name } = chosen.pointWith(key);
      const policies = Object.values(inputs).filter((hash) => Object.hasOwn(model.policies, hash));
      const reason = `${change}. ${advice}`;
      const record: MismatchRecord = { type: 'mismatch', key, replication, reason, code: [attempt.code, ...policies] };
      await log.append([record]);
      manifest.mismatch = record;
      if (!keepsPrevious) await this.publish(manifest);
      say(`The scenario is non-deterministic: replication ${replication} of ${name} ${reason}`);
    };
    // Each cause of a higher count is explained once: at the start, or when results first show it.
    const explained = new Set<string | undefined>();
    function explain(rises: readonly Rise[] = []): void {
      const fresh = rises.filter(({ need }) => !explained.has(need.disturbance?.name));
      for (const { need } of fresh) explained.add(need.disturbance?.name);
      for (const sentence of riseSentences(fresh)) say(sentence);
    }
    async function plan(track: number): Promise<Plan> {
      const wanted = planner.plan(track);
      explain(wanted.rises);
      await log.append(chosen.newRecords());
      return wanted;
    }
    explain(allPlans(planner).flatMap(({ rises = [] }) => rises));
    const at = new Date().toISOString();
    await log.append([{ type: 'start', at, version: VERSION, executor: executor.description, ...attempt }]);
    await dispatch({
      model,
      strategy: { ...planner, plan },
      executor,
      log,
      clock,
      describe: (key) => chosen.pointWith(key).name,
      say,
      admit: (result) => admitReads(result, attempt, reads, log),
      onMismatch,
      doubted,
      signal,
      onProgress,
    });
  }
}

/** Brings a claimed directory's log up to what the study asks for, and returns the manifest that it now has. @internal */
export async function compute(
  directory: string,
  claim: Claim,
  loaded: LoadedStudy,
  startExecutor: () => Promise<Executor>,
  options: Options,
  clock: () => number = () => performance.now(),
): Promise<Manifest> {
  const computation = new Computation(directory, claim, loaded, startExecutor, options, clock);
  try {
    return await computation.run();
  } finally {
    await computation.close();
  }
}
