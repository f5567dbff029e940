import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventHeap } from '../../scenarios/kernel/index.ts';

test('events leave by time and then by id, as from a sorted list', () => {
  const step = fc.option(fc.tuple(fc.nat(6), fc.nat(20)), { freq: 3 });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
      const heap = new EventHeap(1);
      const list = [];
      for (const event of steps) {
        if (event !== null) {
          heap.push(...event);
          list.push(event);
          list.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
        } else if (list.length > 0) {
          expect(heap.pop()).toBe(list.shift()[1]);
        }
        expect([heap.size, heap.nextTime]).toEqual([list.length, list[0]?.[0] ?? Infinity]);
      }
    }),
    { seed: 1 },
  );
});
