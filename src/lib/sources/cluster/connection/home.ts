import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Environment } from './kubeconfig-files.ts';

/** Windows has three homes, of which Node knows only USERPROFILE. Git Bash and domains set the others. */
function windowsHome({ HOME, HOMEDRIVE, HOMEPATH, USERPROFILE }: Environment): string | undefined {
  const onDrive = HOMEDRIVE && HOMEPATH && HOMEDRIVE + HOMEPATH;
  const holding = (file: string) => (home?: string) => home && existsSync(path.join(home, file));
  return (
    [HOME, onDrive, USERPROFILE].find(holding('.kube/config')) ??
    [HOME, USERPROFILE, onDrive].find(holding('.'))
  );
}

/** The `.kube` directory that kubectl takes its kubeconfig and kuberc from. */
export function kubeDirectory(env: Environment, platform = process.platform): string {
  const home = platform === 'win32' ? windowsHome(env) : env.HOME;
  return path.join(home || homedir(), '.kube');
}
