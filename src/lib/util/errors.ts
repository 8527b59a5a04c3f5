export const EXIT = { answered: 0, couldNotAnswer: 1, wrongUsage: 2, findings: 3 } as const;

/** A failure the user can act on. Anything else that is thrown is a bug. */
export class UserError extends Error {
  readonly exitCode: number = EXIT.couldNotAnswer;

  constructor(
    message: string,
    readonly nextStep?: string,
  ) {
    super(message);
  }
}

export class UsageError extends UserError {
  override readonly exitCode = EXIT.wrongUsage;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
