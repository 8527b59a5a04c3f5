/** A failure the user can act on. Anything else that is thrown is a bug. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly nextStep?: string,
  ) {
    super(message);
  }
}

export class UsageError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file or directory',
  EACCES: 'permission denied',
  EISDIR: 'it is a directory',
  ENOSPC: 'no space is left on the device',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file has reached its size limit',
};

/** Why a read or a write failed, as a clause. */
export function whyFileFailed(error: unknown): string {
  return FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
}
