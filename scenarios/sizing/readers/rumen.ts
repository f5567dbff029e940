/** Finds one job in a trace of Hadoop's Rumen. Other jobs' tasks are skipped, and the reading ends after the job. */
import type { InputFile, JsonVisitor } from '../../kernel/index.ts';
import type { Profile } from '../profile.ts';
import { listed } from '../wording.ts';
import { Fields, sameKey } from './fields.ts';
import { RumenJob } from './rumen-job.ts';

const KEYS = ['jobID', 'outcome', 'jobProperties', 'mapTasks', 'reduceTasks'];
const known = (key: string): string => KEYS.find((each) => sameKey(each, key)) ?? key;

class JobSearch implements JsonVisitor {
  found?: Profile;
  /** The ids of the other jobs that succeeded. */
  readonly others: string[] = [];
  private readonly file: InputFile;
  private readonly jobId: string;
  private job: RumenJob;

  constructor(file: InputFile, jobId: string) {
    this.file = file;
    this.jobId = jobId;
    this.job = new RumenJob(file);
  }

  wants(written: string): 'value' | 'items' | undefined {
    const key = known(written);
    if (key === 'jobID' || key === 'outcome') return 'value';
    if (!this.mayBeTheJob()) return undefined;
    if (key === 'jobProperties') return 'value';
    return key === 'mapTasks' || key === 'reduceTasks' ? 'items' : undefined;
  }

  take(written: string, value: unknown, line: number): boolean {
    const key = known(written);
    const { job, file } = this;
    const text = (): string => new Fields({ [key]: value ?? 'null' }, key, file, line).text(key);
    if (key === 'outcome') job.outcome = text().toUpperCase();
    else if (key === 'jobProperties') job.properties = new Fields(value ?? {}, key, file, line);
    else if (key !== 'jobID') job.addTask(new Fields(value, 'a task', file, line), key === 'mapTasks');
    else job.id = text();
    if (key !== 'jobID' || this.found === undefined) return true;
    file.warn(`the trace has several jobs, and ${this.found.jobId} is the first that succeeded. jobId chooses another`);
    return false;
  }

  end(line: number): boolean {
    const { id, outcome } = this.job;
    if (outcome === 'SUCCESS' && this.mayBeTheJob() && (this.jobId === '' || id === this.jobId)) {
      this.found = this.job.profile(line);
    } else if (id === this.jobId) {
      this.file.refuse(`the job ${id} has the outcome ${outcome ?? 'NULL'}. Choose one that succeeded.`, line);
    } else if (outcome === 'SUCCESS' && id !== undefined) this.others.push(id);
    this.job = new RumenJob(this.file);
    // With no jobId, the reading goes on until it shows whether there is another job.
    return this.found === undefined || this.jobId === '';
  }

  private mayBeTheJob(): boolean {
    return this.found === undefined && (this.jobId === '' || (this.job.id ?? this.jobId) === this.jobId);
  }
}

/** With an empty `jobId`, the first job that succeeded. */
export async function readRumenTrace(file: InputFile, jobId: string): Promise<Profile> {
  const search = new JobSearch(file, jobId);
  const cutOffJob = await file.jsonObjects(search);
  if (search.found !== undefined) return search.found;
  const wanted = jobId === '' ? 'job that succeeded' : `job ${JSON.stringify(jobId)}`;
  const offer = search.others.length > 0 ? ` These succeeded: ${listed(search.others)}.` : '';
  if (cutOffJob === undefined) return file.refuse(`the trace has no ${wanted}.${offer || ' Record another run.'}`);
  return file.refuse(
    `the trace is cut off in the job that begins here, and has no ${wanted} before it. Copy it again.${offer}`,
    cutOffJob,
  );
}
