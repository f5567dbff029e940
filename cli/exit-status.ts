export const EXIT = { badInput: 2, incomplete: 3 } as const;
