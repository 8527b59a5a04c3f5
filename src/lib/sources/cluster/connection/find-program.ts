// Finds the program that kubectl would run for a command. Left to itself, Node searches the PATH
// that the kubeconfig gives the plugin, accepts the current directory, and does not find a .cmd.
import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from './kubeconfig-files.ts';

export type Lookup = { file: string } | { problem: 'missing' | 'relative' };

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return !statSync(file).isDirectory();
  } catch {
    return false;
  }
}

function windowsNames(command: string, { PATHEXT }: Environment): string[] {
  const extensions = (PATHEXT || '.com;.exe;.bat;.cmd').toLowerCase().split(';').filter(Boolean);
  const extended = extensions.map((extension) => command + extension.replace(/^\.?/, '.'));
  return path.extname(command) ? [command, ...extended] : extended;
}

function onWindows(command: string, env: Environment): Lookup {
  const names = windowsNames(command, env);
  if (/[:\\/]/.test(command)) return asGiven(names.find(isProgram));
  const directories = (env.PATH ?? '').replaceAll('"', '').split(';').filter(Boolean);
  const found = search(directories, names);
  // Windows looks in the current directory first, which is harmless only if PATH leads there too.
  const here = env.NoDefaultCurrentDirectoryInExePath === undefined && names.find(isProgram);
  const shadowed = here && !('file' in found && path.relative(here, found.file) === '');
  return shadowed ? { problem: 'relative' } : found;
}

const asGiven = (file: string | undefined): Lookup => (file ? { file } : { problem: 'missing' });

function search(directories: string[], names: string[]): Lookup {
  const file = directories
    .flatMap((directory) => names.map((name) => path.join(directory, name)))
    .find(isProgram);
  return file && !path.isAbsolute(file) ? { problem: 'relative' } : asGiven(file);
}

/** A program that only a relative entry of PATH leads to is refused: anyone may have put it there. */
export function findProgram(
  command: string,
  env: Environment = process.env,
  platform = process.platform,
): Lookup {
  if (platform === 'win32') return onWindows(command, env);
  // Starting it tells a missing file from one that is not executable.
  if (command.includes('/')) return { file: command };
  return search(env.PATH ? env.PATH.split(':') : [], [command]);
}
