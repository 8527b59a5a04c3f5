import spawn from 'cross-spawn';
import { readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import * as v from 'valibot';
import { optionalText, optionalTime } from '../../../kube/objects/fields.ts';
import { UserError } from '../../../util/errors.ts';
import { parseYaml } from '../../text.ts';
import { findProgram } from './find-program.ts';
import type { ClusterEntry, ExecEntry } from './kubeconfig-files.ts';
import type { Connection } from './kubeconfig.ts';
import { checkPluginAllowed } from './plugin-policy.ts';

const credential = v.object({
  status: v.object({
    token: optionalText,
    clientCertificateData: optionalText,
    clientKeyData: optionalText,
    expirationTimestamp: optionalTime,
  }),
});
export type ExecCredential = v.InferOutput<typeof credential>['status'];

function clusterInfo({ extensions, 'certificate-authority': file, ...cluster }: ClusterEntry) {
  return {
    ...cluster,
    ...(file && { 'certificate-authority-data': readFileSync(file).toString('base64') }),
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}

function failure(
  { command }: ExecEntry,
  problem: string,
  nextStep = 'Log in to the cluster again, and check that kubectl itself works.',
): UserError {
  return new UserError(`the login plugin "${command}" ${problem}`, nextStep);
}

const notInstalled = (exec: ExecEntry) =>
  failure(exec, 'is not installed', exec.installHint ?? 'Install it, or put it on PATH.');

const API_GROUP = 'client.authentication.k8s.io';

function checkEntry(exec: ExecEntry): void {
  const { apiVersion, interactiveMode } = exec;
  const refuse = (problem: string) =>
    failure(exec, problem, 'kubectl refuses this too. Correct the exec entry in the kubeconfig.');
  if (apiVersion !== `${API_GROUP}/v1` && apiVersion !== `${API_GROUP}/v1beta1`)
    throw refuse(`has the unsupported apiVersion "${apiVersion}"`);
  if (!interactiveMode && apiVersion === `${API_GROUP}/v1`) throw refuse('has no interactiveMode');
  if (interactiveMode && !['Never', 'IfAvailable', 'Always'].includes(interactiveMode))
    throw refuse(`has the unknown interactiveMode "${interactiveMode}"`);
}

function programOf(exec: ExecEntry): string {
  const found = findProgram(exec.command);
  if ('file' in found) return found.file;
  if (found.problem === 'missing') throw notInstalled(exec);
  throw failure(
    exec,
    'was found relative to the current directory, where kubectl does not run it either',
    'Give its full path in the kubeconfig, or run this from another directory.',
  );
}

async function outputOf(program: string, exec: ExecEntry, cluster: ClusterEntry): Promise<string> {
  const { args = [], apiVersion, interactiveMode } = exec;
  const interactive = interactiveMode !== 'Never' && isatty(0);
  if (interactiveMode === 'Always' && !interactive) {
    throw failure(
      exec,
      'needs a terminal on standard input',
      'Run this in a terminal, or log in first.',
    );
  }
  const spec = { interactive, ...(exec.provideClusterInfo && { cluster: clusterInfo(cluster) }) };
  // Node's own spawn refuses a .cmd file, which is how az and gcloud are installed on Windows.
  const child = spawn(program, args, {
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    env: {
      ...process.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
    },
  });
  let output = '';
  child.stdout?.setEncoding('utf8').on('data', (chunk: string) => (output += chunk));
  const exitCode = await new Promise<number | null>((resolve, reject) => {
    child.on('close', resolve).on('error', ({ code, message }: NodeJS.ErrnoException) => {
      reject(code === 'ENOENT' ? notInstalled(exec) : failure(exec, `could not start: ${message}`));
    });
  });
  if (exitCode !== 0) throw failure(exec, `failed with exit code ${exitCode ?? 'none'}`);
  return output;
}

/** kubectl takes YAML as well as JSON. The parser's error is dropped, since it quotes the credential. */
function documentIn(output: string): unknown {
  try {
    return parseYaml(output)[0];
  } catch {
    return undefined;
  }
}

/** Runs a login plugin as kubectl does: its prompts reach the user, and it is told where it is. */
export async function runExecPlugin(
  exec: ExecEntry,
  { cluster, kuberc }: Connection,
): Promise<ExecCredential> {
  checkEntry(exec);
  checkPluginAllowed(exec.command, kuberc);
  const output = await outputOf(programOf(exec), exec, cluster);
  const parsed = v.safeParse(credential, documentIn(output));
  const status: ExecCredential = parsed.success ? parsed.output.status : {};
  // A plugin may print the fields that it does not use as empty strings.
  if (Boolean(status.clientCertificateData) !== Boolean(status.clientKeyData))
    throw failure(exec, 'printed only one of a certificate and its key');
  if (!status.token && !status.clientKeyData) throw failure(exec, 'printed no credential');
  return status;
}
