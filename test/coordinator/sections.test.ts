import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { mapOf } from '../../coordinator/entries/schema.ts';
import { optimizeSection } from '../../coordinator/planners/optimize/section.ts';
import { builtInScenarios } from '../../coordinator/scenario/load.ts';
import { axesSchema } from '../../coordinator/study/grid.ts';
import { studyJsonSchema } from '../../coordinator/study/json-schema.ts';
import { readStudy } from '../../coordinator/study/read-study.ts';
import { defineSection } from '../../coordinator/study/section.ts';
import { studySchemaWith } from '../../coordinator/study/study.ts';
import { sandbox } from '../support/croupier.ts';

const fields = (section) => section.fields(['among'], 'key of pick', '{ among: { nodes: [1, 2] } }');

const pick = defineSection({
  key: 'pick',
  schema: mapOf({ among: { type: 'object' } }),
  parameterMaps: { form: 'axis', under: { key: 'among', fields } },
  stored: axesSchema.optional(),
  read: (section, { reader, folder }) =>
    section &&
    [...reader.fields(fields(section).get('among'), '')].map(([name, entry]) => ({
      name,
      values: entry.items().map((item) => reader.readValue(name, item, folder)),
    })),
  axes: (axes) => axes,
  terms: () => ({ replications: 7 }),
});

test("a planner's section is stored, and the files on its axes are read and labelled", async () => {
  const box = sandbox({
    's.yaml': 'scenario: workflow\npick: { among: { workflow: [old/w.csv, new/w.csv] } }',
    'old/w.csv': 'id,runtime,parents\na,1,\n',
    'new/w.csv': 'id,runtime,parents\na,2,\n',
  });
  const { study, resolve } = await readStudy(box.path('s.yaml'), {}, [pick]);
  expect(study).toMatchObject({ replications: 7, pick: [{ name: 'workflow', values: ['old/w.csv', 'new/w.csv'] }] });
  expect(studySchemaWith([pick]).parse(JSON.parse(JSON.stringify(study)))).toEqual(study);
  const inputs = study.pick[0].values.map((workflow) => resolve({ workflow }).inputs.workflow);
  expect(inputs).toEqual([expect.any(String), expect.any(String)]);
  expect(inputs[0]).not.toBe(inputs[1]);
});

test('a study knows the sections of the planners that it is given, and takes one at most', async () => {
  const study = { scenario: 'checkpoint', pick: { among: { interval: [900] } } };
  await expect(readStudy(study, {}, [])).rejects.toThrow('unknown key "pick"');
  const both = { ...study, optimize: { minimize: 'makespan', over: { mtbf: [9000] } } };
  await expect(readStudy(both, {}, [optimizeSection, pick])).rejects.toThrow('cannot have both optimize and pick');
});

test("the JSON Schema checks the parameters in a planner's section", async () => {
  const checkpoint = (await builtInScenarios()).filter(({ definition }) => definition.name === 'checkpoint');
  const validate = new Ajv({ strictTypes: false }).compile(studyJsonSchema(checkpoint, [pick]));
  const accepts = (among) => validate({ scenario: 'checkpoint', pick: { among } });
  expect([{ mtbf: [9000] }, { mtbf: [-1] }, { mtfb: [9000] }].map(accepts)).toEqual([true, false, false]);
});
