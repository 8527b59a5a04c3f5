import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Node has no tcgetpgrp. A Linux container may have no `ps`, and other systems have no /proc. */
function processGroups(): { own?: string; foreground?: string } {
  if (process.platform === 'linux') {
    const stat = readFileSync('/proc/self/stat', 'utf8');
    const afterName = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { own: afterName[2], foreground: afterName[5] };
  }
  const columns = ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)];
  const [own, foreground] = execFileSync('ps', columns, { encoding: 'utf8' }).trim().split(/\s+/);
  return { own, foreground };
}

/** Whether the shell has given this job the terminal. Where that cannot be told, it has. */
export function isInForeground(): boolean {
  try {
    const { own, foreground } = processGroups();
    return own === foreground;
  } catch {
    return true;
  }
}
