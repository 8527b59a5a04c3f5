import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import * as v from 'valibot';
import { optionalText, optionalTime } from '../../../kube/objects/fields.ts';
import { UserError } from '../../../util/errors.ts';
import { parseJsonOrSkip } from '../../../util/json.ts';
import type { ClusterEntry, ExecEntry } from './kubeconfig-files.ts';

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

/** Runs a login plugin as kubectl does: its prompts reach the user, and it is told where it is. */
export async function runExecPlugin(
  exec: ExecEntry,
  cluster: ClusterEntry,
): Promise<ExecCredential> {
  const { command, args = [], apiVersion, interactiveMode, installHint } = exec;
  const failure = (
    problem: string,
    nextStep = 'Log in to the cluster again, and check that kubectl itself works.',
  ) => new UserError(`the login plugin "${command}" ${problem}`, nextStep);
  const interactive = interactiveMode !== 'Never' && isatty(0);
  if (interactiveMode === 'Always' && !interactive) {
    throw failure('needs a terminal on standard input', 'Run this in a terminal, or log in first.');
  }
  const spec = { interactive, ...(exec.provideClusterInfo && { cluster: clusterInfo(cluster) }) };
  const child = spawn(command, args, {
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    env: {
      ...process.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
    },
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => (output += chunk));
  const exitCode = await new Promise<number | null>((resolve, reject) => {
    child.on('close', resolve).on('error', ({ code, message }: NodeJS.ErrnoException) => {
      reject(
        code === 'ENOENT'
          ? failure('is not installed', installHint ?? 'Install it, or put it on PATH.')
          : failure(`could not start: ${message}`),
      );
    });
  });
  if (exitCode !== 0) throw failure(`failed with exit code ${exitCode ?? 'none'}`);
  const parsed = v.safeParse(credential, parseJsonOrSkip(output));
  const status = parsed.success ? parsed.output.status : undefined;
  // A plugin written in Go may print the fields that it does not use as empty strings.
  const { token, clientCertificateData: certificate, clientKeyData: key } = status ?? {};
  if (Boolean(certificate) !== Boolean(key))
    throw failure('printed only one of a certificate and its key');
  if (!status || (!token && !key)) throw failure('printed no credential');
  return status;
}
