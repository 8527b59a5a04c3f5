// Locks that the system holds for a process, and so lets go of however the process ends. A lock
// file would outlive a killed watch, and needs a directory that may be written to.
import { once } from 'node:events';
import { closeSync, constants, openSync, statSync } from 'node:fs';
import { createServer } from 'node:net';

export type Unlock = () => void;

/** macOS and the BSDs lock a file as they open it. Node passes the flag on, but has no name for it. */
const O_EXLOCK = 0x20;
const HAS_EXLOCK = ['darwin', 'freebsd', 'openbsd', 'netbsd'];
const ALREADY_HELD = ['EAGAIN', 'EADDRINUSE'];

function lockByOpening(file: string): Unlock {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK);
  return () => closeSync(descriptor);
}

/** Only one process can listen on a named pipe in Windows, or on an abstract socket in Linux. */
async function lockByListening(file: string): Promise<Unlock> {
  // These are the same by every path and link to the file.
  const { dev, ino } = statSync(file, { bigint: true });
  const prefix = process.platform === 'win32' ? '\\\\.\\pipe\\' : '\0';
  // Node versions differ in how they pad a shorter abstract name.
  const name = `${prefix}kubectl-hpa-${dev}-${ino}`.padEnd(107, '-');
  const server = createServer((connection) => connection.destroy()).unref();
  await once(server.listen(name), 'listening');
  return () => server.close();
}

/** Locks a file that exists. Undefined if another process has it. */
export async function lockFile(file: string): Promise<Unlock | undefined> {
  try {
    return HAS_EXLOCK.includes(process.platform)
      ? lockByOpening(file)
      : await lockByListening(file);
  } catch (error) {
    if (ALREADY_HELD.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    // A sandbox or a network disk may have no locks, which is no reason not to record.
    return () => undefined;
  }
}
