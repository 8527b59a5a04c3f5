// A stand-in server with a kubeconfig of the test's choosing, for the ways of reaching and logging in.
import { chmodSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { certificate } from './certificates.js';
import { fakeServer } from './fake-server.js';
import { plugin, tempFile } from './run.js';

let usual;

/** `identity` holds the options of an HTTPS server; null asks for plain HTTP. */
export async function reachable(identity = (usual ??= certificate('server')), intercept) {
  const server = await fakeServer([], intercept, identity);
  const base = JSON.parse(readFileSync(server.env.KUBECONFIG, 'utf8'));
  const [{ cluster: own }] = base.clusters;
  const kubeconfig = ({ cluster, user = { token: 'abc' }, directory } = {}) =>
    tempFile(
      'config',
      {
        ...base,
        clusters: [{ name: 'c', cluster: { ...own, ...cluster } }],
        users: [{ name: 'u', user }],
      },
      directory,
    );
  return {
    port: Number(new URL(own.server).port),
    requests: server.requests,
    kubeconfig,
    explain: ({ env, flags = [], cwd, ...parts } = {}) =>
      plugin(['explain', ...flags], { env: { KUBECONFIG: kubeconfig(parts), ...env }, cwd }),
    /** The distinct Authorization headers that arrived. */
    authorizations: () => [...new Set(server.requests.map(({ headers }) => headers.authorization))],
  };
}

/** A login plugin that prints this status, and says on standard error that it ran. */
export function loginPlugin(status, name = 'test-login', directory) {
  const script = `#!${process.execPath}
    console.error('the plugin ran');
    console.log(${JSON.stringify(JSON.stringify({ kind: 'ExecCredential', status }))});`;
  const file = tempFile(name, script, directory);
  chmodSync(file, 0o755);
  return file;
}

export const execUser = (command, more) => ({
  exec: {
    apiVersion: 'client.authentication.k8s.io/v1',
    command,
    interactiveMode: 'IfAvailable',
    ...more,
  },
});

export function expectSuccess({ code, stderr }) {
  expect(code, stderr).toBe(0);
}

/** Exit 1 with a message and a next step, and nothing else: no stack, and no plugin's output. */
export function expectRefusal({ code, stderr }, message, nextStep = /./) {
  expect(stderr.trimEnd().split('\n')).toEqual([
    expect.stringMatching(message),
    expect.stringMatching(nextStep),
  ]);
  expect(code).toBe(1);
}
