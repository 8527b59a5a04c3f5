// The first release, built from the repository's history, to measure today's speed against.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { ROOT, tempDirectory } from '../test/support/run.js';

const COMMIT = 'dc80cf7';
let executable;

/** Builds it on first use, with the dependencies of its own lock file. */
export function baseline() {
  if (executable) return executable;
  const directory = tempDirectory();
  const input = execFileSync('git', ['archive', COMMIT], { cwd: ROOT, maxBuffer: Infinity });
  const there = { cwd: directory, stdio: ['pipe', 'ignore', 'inherit'] };
  execFileSync('tar', ['-x'], { ...there, input });
  execFileSync('npm', ['ci', '--ignore-scripts', '--prefer-offline', '--loglevel=error'], there);
  execFileSync(process.execPath, ['scripts/build.js'], there);
  executable = path.join(directory, 'bin', 'kubectl-hpa.cjs');
  return executable;
}
