// A kubeconfig can name any program, so none is run that kubectl's own preferences would stop.
import path from 'node:path';
import { UserError } from '../../../util/errors.ts';
import { findProgram } from './find-program.ts';
import { readPluginLimit, type Kuberc, type PluginLimit } from './kuberc.ts';

function refusal(command: string, { file }: PluginLimit, nextStep: string): UserError {
  return new UserError(`the login plugin "${command}" is not allowed by ${file}`, nextStep);
}

function programFor(command: string): string | undefined {
  const found = findProgram(command);
  return 'file' in found ? found.file : undefined;
}

/** An entry matches as it is written, or by leading to the same path. Links are not followed. */
export function checkPluginAllowed(command: string, kuberc: Kuberc | undefined): void {
  const limit = readPluginLimit(kuberc);
  if (!limit || limit.allowed.includes(command)) return;
  const program = programFor(command);
  const leadsThere = (entry: string) =>
    program !== undefined &&
    path.basename(entry) === path.basename(program) &&
    programFor(entry) === program;
  if (limit.allowed.some(leadsThere)) return;
  throw refusal(
    command,
    limit,
    'If you trust it, add it to credentialPluginAllowlist there, under the policy Allowlist.',
  );
}

/** A legacy provider's command goes through a shell with its arguments, so no list can vouch for it. */
export function checkShellAllowed(command: string, kuberc: Kuberc | undefined): void {
  const limit = readPluginLimit(kuberc);
  if (limit)
    throw refusal(command, limit, "Replace the kubeconfig's auth-provider with an exec entry.");
}
