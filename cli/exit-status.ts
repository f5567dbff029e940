export const EXIT = { badInput: 2, incomplete: 3, SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
