import { describe, expect, it } from 'vitest';
import workflow from '../../../scenarios/workflow/index.ts';
import { setUp } from '../../support/simulate.ts';
import { scriptedGaps } from '../checkpoint/scripted.ts';
import { SECOND, workflowOf } from './support.ts';

/** Gives [makespan, processor time, failures]. The failure times are by task, from each copy's own start. */
function execute(data, given, originals, seconds = []) {
  const { executor } = setUp(workflow, { restartCost: 5, ...given }, { workflow: data }).prepared;
  const { makespan, processorTime, failures } = executor.run(scriptedGaps(...originals), scriptedGaps(...seconds));
  return [makespan / SECOND, processorTime / SECOND, failures];
}

describe('execution, worked by hand', () => {
  it('passes a delay on to children, with the transfer, and to the next task on the processor', () => {
    // Task 0 (0 to 10) and task 1 (10 to 110) share a processor. Task 2 runs on the other, from 13 to 112.
    const data = workflowOf(
      [10, 100, 99],
      [
        [0, 1, 3],
        [0, 2, 3],
      ],
    );
    const given = { policy: 'none', processors: 2, bandwidth: 1 };
    expect(execute(data, given, [])).toEqual([112, 209, 0]);
    expect(execute(data, given, [[4]])).toEqual([121, 218, 1]);
    expect(execute(workflowOf([100, 50]), { policy: 'none', processors: 1 }, [[30]])).toEqual([185, 185, 1]);
  });

  describe('with mirrors', () => {
    // Task 2 follows task 1 on processor 0. Its mirror is on processor 1, after the original of task 0.
    const data = workflowOf([10, 20, 30], [[1, 2]]);
    const given = { policy: 'mirror-all', scheduler: 'heft', processors: 2, mirrorPadding: 1 };

    it('charges for both copies, and ends with the first', () => {
      expect(execute(workflowOf([100]), given, [[40]], [[]])).toEqual([100, 200, 1]);
    });

    it('holds a mirror back until its processor is free', () => {
      const { plan, secondCopies } = setUp(workflow, given, { workflow: data }).prepared.protectedPlan;
      expect([[...plan.processor], [...secondCopies.processor]]).toEqual([
        [1, 0, 0],
        [2, 3, 1],
      ]);
      // Both copies of task 0 fail at 9, so it ends at 24. Task 2 runs from 20 to 50, and its mirror from 24.
      expect(execute(data, given, [[9]], [[9]])).toEqual([50, 48 + 40 + 30 + 26, 2]);
    });

    it('never runs a mirror whose processor is busy to the end', () => {
      // Task 0 now ends at 9 + 40 + 10.
      expect(execute(data, { ...given, restartCost: 40 }, [[9]], [[9], [], [1]])).toEqual([59, 118 + 40 + 30, 2]);
    });
  });

  describe('with backups', () => {
    const single = workflowOf([100]);
    const active = { policy: 'primary-backup', deadlineFactor: 1.3 };
    const passive = { policy: 'primary-backup', deadlineFactor: 2 };

    it.each([
      ['cancels an active backup, and counts its failures until then', active, [], [10, 69, 70], [100, 170, 2]],
      ['starts an active backup early when the original fails before its lag', active, [20], [], [120, 120, 1]],
      ['goes on with an active backup that has started', active, [80], [], [130, 180, 1]],
      ['leaves a passive backup unused', passive, [100], [1], [100, 100, 0]],
      ['starts a passive backup at the failure, and abandons the original', passive, [80, 90], [], [180, 180, 1]],
      ['restarts a backup that fails in its turn', passive, [80], [50], [235, 235, 2]],
    ])('%s', (_, given, original, backup, expected) => {
      expect(execute(single, given, [original], [backup])).toEqual(expected);
    });

    it('lets the original carry on when an overlapping backup has taken the spare', () => {
      const twins = workflowOf([100, 100]);
      const given = { processors: 2, deadlineFactor: 2 };
      const failures = [[10], [60]];
      expect(execute(twins, { ...given, policy: 'primary-backup' }, failures)).toEqual([160, 270, 2]);
      expect(execute(twins, { ...given, policy: 'primary-backup-overlap' }, failures)).toEqual([165, 275, 2]);
    });
  });
});
