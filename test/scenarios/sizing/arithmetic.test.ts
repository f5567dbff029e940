import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sum } from '../../../scenarios/kernel/sum.ts';
import { modelledDemands } from '../../../scenarios/sizing/demands.ts';
import { fitLinear } from '../../../scenarios/sizing/least-squares.ts';
import { fitModelTree, predict } from '../../../scenarios/sizing/model-tree.ts';
import { bufferRecords, rewrittenFiles } from '../../../scenarios/sizing/spills.ts';

function mergeOneByOne(count, factor) {
  const files = Array(count).fill(1);
  let rewritten = 0;
  for (let take = ((count - 1) % (factor - 1)) + 1; files.length > factor; take = factor) {
    const merged = sum(files.sort((a, b) => a - b).splice(0, take === 1 ? factor : take));
    files.push(merged);
    rewritten += merged;
  }
  return rewritten;
}

test('merges rewrite what the hand-worked cases do, and what merging file by file does', () => {
  expect([10, 11, 28, 100, 150].map((files) => rewrittenFiles(files, 10))).toEqual([0, 2, 20, 100, 206]);
  const sizes = [fc.integer({ min: 1, max: 400 }), fc.integer({ min: 2, max: 25 })];
  const property = fc.property(
    ...sizes,
    (count, factor) => rewrittenFiles(count, factor) === mergeOneByOne(count, factor),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe('demands', () => {
  const sizes = { inputMb: 0, shuffleReadMb: 0, shuffleWriteMb: 0, outputMb: 0 };
  const stages = [
    {
      ...sizes,
      parents: [],
      inputMb: 1280,
      shuffleWriteMb: 1280,
      mapOutputRecords: 12_800_000,
      taskSeconds: Array(10),
    },
    { ...sizes, parents: [0], shuffleReadMb: 1280, outputMb: 100, taskSeconds: Array(2) },
  ];
  const settings = {
    dataScale: 1,
    splitFactor: 1,
    reducers: 0,
    sortMb: 100,
    sortFactor: 10,
    compress: false,
    taskMemoryMb: 100,
  };
  const constants = { copies: 3, sortCycles: 100, compressCycles: 20, compressRatio: 0.4 };
  const demands = (given = {}, profile = {}) =>
    modelledDemands({ kind: 'hadoop', stages, ...profile }, { ...settings, ...constants, ...given });
  const near = (values) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value, 9)]));

  test('a map of 128 MB spills twice with sortMb 100, and once with 200', () => {
    expect(bufferRecords(100, 100)).toBe(689_655);
    expect(demands()[0]).toMatchObject(near({ diskMb: 512, blockMb: 128, cpu: 0.128 * Math.log2(1_280_000 / 4) }));
    expect(demands({ sortMb: 200 })[0]).toMatchObject(near({ diskMb: 256 }));
  });

  test('a reducer of 640 MB with 100 MB of memory writes 14 files, and merges 5 of them early', () => {
    expect(demands()[1]).toMatchObject(
      near({ diskMb: 1280 * (1 + 5 / 14) + 50, netMb: 100, shuffleInMb: 640, cpu: 0 }),
    );
  });

  test('compression shrinks the shuffle, and costs cycles for each pass over the disk', () => {
    const [map, reduce] = demands({ compress: true });
    expect(map).toMatchObject(near({ diskMb: 128 + 384 * 0.4, cpu: demands()[0].cpu + 0.02 * 384 }));
    expect(reduce).toMatchObject(near({ shuffleInMb: 256, cpu: 0.02 * 1280 * (1 + 5 / 14) }));
    expect(demands({ compress: true }, { shuffleCountedCompressed: true })[1]).toMatchObject(
      near({ shuffleInMb: 640 }),
    );
  });

  test('a Spark task passes each byte over the disk once, whatever the sort settings', () => {
    expect(demands({ compress: true, sortMb: 1 }, { kind: 'spark' })).toMatchObject([
      near({ diskMb: 256, cpu: 0 }),
      near({ diskMb: 690, cpu: 0 }),
    ]);
  });

  test('splits and reducers set the task counts', () => {
    const counts = (given) => demands(given).map(({ tasks }) => tasks);
    expect(counts({ dataScale: 1.1 })).toEqual([11, 2]);
    expect(counts({ splitFactor: 4, reducers: 7 })).toEqual([3, 7]);
  });

  test('the bytes of every stage are proportional to dataScale', () => {
    const totals = (given) =>
      demands(given).flatMap((each) =>
        ['blockMb', 'shuffleInMb', 'shuffleOutMb', 'netMb'].map((name) => each[name] * each.tasks),
      );
    const design = fc.record({ splitFactor: fc.constantFrom(0.5, 1, 3), reducers: fc.nat(50), compress: fc.boolean() });
    const property = fc.property(design, (given) => {
      expect(totals({ ...given, dataScale: 2 })).toEqual(totals(given).map((total) => expect.closeTo(2 * total, 8)));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('the model tree', () => {
  const bent = Array.from({ length: 20 }, (_, at) => ({ x: [at + 1], y: at < 10 ? 2 * (at + 1) : 50 + (at + 1) / 2 }));

  test('finds the one bend in two lines', () => {
    const tree = fitModelTree(bent);
    expect([tree.split.threshold, tree.split.below.split, tree.split.above.split]).toEqual([
      10.5,
      undefined,
      undefined,
    ]);
    expect(predict(tree, [5], 0)).toBeCloseTo(10, 4);
    expect(predict(tree, [15], 0)).toBeCloseTo(57.5, 4);
  });

  test("smooths a leaf's prediction towards the root's line", () => {
    // By hand: the mean is 34.375 at x = 10.5, and the slope is 2543.75 / 665.
    const ofRoot = 34.375 - (5.5 * 2543.75) / 665;
    expect(predict(fitModelTree(bent), [5], 15)).toBeCloseTo((10 * 10 + 15 * ofRoot) / 25, 4);
  });

  test('prunes a plane to one leaf that predicts it', () => {
    const plane = ([a, b, c]) => 1 + 2 * a - 3 * b + c / 2;
    const examples = Array.from({ length: 60 }, (_, at) => [at % 7, at % 11, at % 4]).map((x) => ({ x, y: plane(x) }));
    const tree = fitModelTree(examples);
    expect(tree.split).toBeUndefined();
    expect(predict(tree, [2.5, 20, 1], 15)).toBeCloseTo(plane([2.5, 20, 1]), 5);
  });

  test.each([1e-2, 1, 1e8])('copes with features of size %d that are constant or move together', (size) => {
    const model = fitLinear([1, 2, 3, 4, 5].map((at) => ({ x: [at * size, 3 * at * size, size], y: 7 * at })));
    expect(model([2.5 * size, 7.5 * size, size])).toBeCloseTo(17.5, 4);
  });
});
