export const EXIT = { answered: 0, couldNotAnswer: 1, wrongUsage: 2, findings: 3 } as const;
