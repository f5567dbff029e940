import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { runAlone, runPair } from './scripted.ts';

const worked = { work: 400, interval: 100, marks: 3, write: 10, restart: 20 };

/** The model's rules read literally, one second at a time. With no mirror, the one copy owns every mark. */
function tickByTick({ work, interval, marks, write, restart }, scripts, mirrorStart = 0) {
  const copies = scripts.map((times, index) => {
    const start = index === 0 ? 0 : mirrorStart;
    return { index, phase: 'waiting', left: start, position: 0, failures: times.map((time) => start + time) };
  });
  const result = { end: 0, failures: 0, checkpoints: 0 };
  let saved = 0;
  const load = (copy) => Object.assign(copy, { phase: 'loading', left: restart });
  const catchUp = (copy) =>
    ['computing', 'writing'].includes(copy.phase) && saved - copy.position > restart && load(copy);
  const isDue = (copy) => (copy.phase === 'computing' ? copy.moved : copy.left === 0);

  for (; ; result.end++) {
    for (;;) {
      const copy = copies.find(isDue);
      const failing = copies.find(({ failures }) => failures[0] === result.end);
      if (copy === undefined) {
        if (failing === undefined) break;
        failing.failures.shift();
        result.failures++;
        load(failing);
        continue;
      }
      const { phase, position } = copy;
      Object.assign(copy, { phase: 'computing', moved: false });
      if (phase === 'waiting') catchUp(copy);
      if (phase === 'loading') copy.position = saved;
      if (phase === 'writing') {
        result.checkpoints++;
        saved = Math.max(saved, position);
        for (const other of copies) if (other !== copy) catchUp(other);
      }
      if (phase === 'computing') {
        if (position === work) return result;
        const mark = position / interval;
        const owned = Number.isInteger(mark) && mark <= marks && mark % copies.length === copy.index;
        if (owned && position > saved) Object.assign(copy, { phase: 'writing', left: write });
      }
    }
    for (const copy of copies) {
      if (copy.phase === 'computing') Object.assign(copy, { position: copy.position + 1, moved: true });
      else copy.left--;
    }
  }
}

// Small whole numbers, so that events often coincide.
const whole = (min, max) => fc.noBias(fc.integer({ min, max }));
const tasks = fc
  .record({ interval: whole(1, 8), marks: whole(0, 30), last: whole(1, 8), write: whole(1, 6), restart: whole(0, 10) })
  .map((task) => ({ ...task, work: task.marks * task.interval + task.last }));
const failureTimes = fc.array(whole(1, 200), { maxLength: 8 }).map((times) => times.sort((a, b) => a - b));

describe('one copy', () => {
  it('loses a half-written checkpoint, and starts a restart again when it fails', () => {
    expect(runAlone(worked, [105, 115])).toEqual({ end: 565, failures: 2, checkpoints: 3 });
  });

  it('keeps a segment that ends at the instant of a failure', () => {
    expect(runAlone(worked, [110]).end).toBe(450);
    expect(runAlone(worked, [430])).toEqual({ end: 430, failures: 0, checkpoints: 3 });
  });

  it('agrees with a second-by-second reading of the rules', () => {
    const property = fc.property(tasks, failureTimes, (task, times) => {
      expect(runAlone(task, times)).toEqual(tickByTick(task, [times]));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('a mirrored pair', () => {
  it.each([
    ['nothing fails', [], [], 0, 410],
    ['the original fails at 150', [150], [], 0, 420],
    ['the mirror also fails at 170', [150], [170], 0, 480],
    ['the mirror starts at 230 and the original fails at 300', [300], [], 230, 460],
  ])('ends as worked by hand when %s', (_, original, mirror, mirrorStart, end) => {
    expect(runPair(worked, original, mirror, mirrorStart).end).toBe(end);
  });

  it('meets no failure of a mirror that never starts', () => {
    expect(runPair(worked, [], [1], 410)).toEqual({ end: 410, failures: 0, checkpoints: 1 });
  });

  it('agrees with a second-by-second reading of the rules', () => {
    const mirrorStarts = fc.oneof(fc.constant(0), whole(0, 60));
    const property = fc.property(tasks, failureTimes, failureTimes, mirrorStarts, (task, original, mirror, start) => {
      expect(runPair(task, original, mirror, start)).toEqual(tickByTick(task, [original, mirror], start));
    });
    fc.assert(property, { seed: 1, numRuns: 4000 });
  });
});
