/** Reads a profile that someone wrote as JSON. */
import { type InputFile, z } from '../../kernel/index.ts';
import { HADOOP_DEFAULTS, MAX_STAGES, MAX_TASKS, type Profile, tracedTasks } from '../profile.ts';
import { listed } from '../wording.ts';

const amount = z.number().min(0).max(1e15);
const name = z.union([z.string(), z.number()]);

const schema = z.strictObject({
  kind: z.enum(['hadoop', 'spark']),
  sourceNodes: z.int().min(1),
  sourceSlots: z.int().min(1),
  config: z
    .strictObject({
      sortMb: z.int().min(1).default(HADOOP_DEFAULTS.sortMb),
      sortFactor: z.int().min(2).default(HADOOP_DEFAULTS.sortFactor),
      compress: z.boolean().default(HADOOP_DEFAULTS.compress),
    })
    .default(HADOOP_DEFAULTS),
  spanSeconds: amount.positive().optional(),
  stages: z
    .array(
      z.strictObject({
        id: name,
        parents: z.array(name).default([]),
        inputMb: amount.default(0),
        shuffleReadMb: amount.default(0),
        shuffleWriteMb: amount.default(0),
        outputMb: amount.default(0),
        cpuSeconds: amount.optional(),
        rawMapOutputMb: amount.optional(),
        mapOutputRecords: amount.optional(),
        taskSeconds: z.array(amount).min(1, 'List the time of each task'),
      }),
    )
    .min(1, 'List at least one stage')
    .max(MAX_STAGES, `The limit is ${MAX_STAGES} stages`),
});

/** Indexes, each after its parents. Those in a cycle, and their descendants, are left out. */
function parentsFirst(parents: readonly (readonly number[])[]): number[] {
  const waiting = parents.map((list) => list.length);
  const children = parents.map((): number[] => []);
  for (const [child, list] of parents.entries()) for (const parent of list) children[parent].push(child);
  const order = [...parents.keys()].filter((index) => waiting[index] === 0);
  for (const index of order) for (const child of children[index]) if (--waiting[child] === 0) order.push(child);
  return order;
}

export async function readWrittenProfile(file: InputFile): Promise<Profile> {
  const { data, lineOf } = await file.json(schema);
  const ids = data.stages.map(({ id }) => String(id));
  const indexes = new Map(ids.map((id, index) => [id, index]));
  const refuse = (index: number, fault: string): never =>
    file.refuse(`the stage ${JSON.stringify(ids[index])} ${fault}`, lineOf(['stages', index]));
  const parents = data.stages.map((stage, index) => {
    if (indexes.get(ids[index]) !== index) refuse(index, 'is there twice. Give each stage its own id.');
    return [...new Set(stage.parents.map(String))].map(
      (parent) =>
        indexes.get(parent) ??
        refuse(index, `has the parent ${JSON.stringify(parent)}, but the stages are ${listed(ids)}.`),
    );
  });
  const order = parentsFirst(parents);
  const places = new Map(order.map((index, place) => [index, place]));
  const stuck = ids.findIndex((_, index) => !places.has(index));
  if (stuck >= 0) refuse(stuck, 'can never start, since parents wait for each other in a cycle. Remove one of them.');
  const profile: Profile = {
    ...data,
    stages: order.map((index) => ({
      ...data.stages[index],
      id: ids[index],
      parents: parents[index].map((parent) => places.get(parent) as number),
    })),
  };
  if (tracedTasks(profile) > MAX_TASKS) file.refuse(`there are more than ${MAX_TASKS} tasks, the limit. Use fewer.`);
  return profile;
}
