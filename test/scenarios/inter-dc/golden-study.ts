const triangle = Array.from({ length: 288 }, (_, slot) => `${slot},${50 + Math.abs(slot - 100)}`);

export const GOLDEN = {
  studies: {
    'inter-dc': {
      scenario: 'inter-dc',
      params: { days: 1, warmupDays: 1, linkGbps: 16, linkMtbfHours: 20, deadlineHours: 8 },
      points: [
        ...['spread', 'co-locate'].flatMap((placement) =>
          ['immediate', 'valley-fill', 'store-forward'].map((transferPolicy) => ({ placement, transferPolicy })),
        ),
        { modelFile: 'inter-dc-model.json', profileFile: 'inter-dc-profile.csv', profileColumn: 'load' },
      ],
      replications: 3,
    },
  },
  files: {
    'inter-dc-model.json': JSON.stringify({ outages: [{ a: 'DCP', b: 'PAO', fromSlot: 300, toSlot: 400 }] }),
    'inter-dc-profile.csv': `slot,load\n${triangle.join('\n')}\n`,
  },
};
