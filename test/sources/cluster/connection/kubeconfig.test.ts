import path from 'node:path';
import { expect, test } from 'vitest';
import { kubeDirectory } from '../../../../src/lib/sources/cluster/connection/home.ts';
import { resolveConnection } from '../../../../src/lib/sources/cluster/connection/kubeconfig.ts';
import { proxyFromEnvironment } from '../../../../src/lib/sources/cluster/connection/proxy.ts';
import { tempDirectory, tempFile } from '../../../support/run.js';

test('in a pod, the token file and both service variables are needed', () => {
  const account = tempDirectory();
  tempFile('token', 'abc', account);
  tempFile('namespace', 'mine\n', account);
  const env = {
    KUBECONFIG: '/nonexistent',
    KUBERNETES_SERVICE_HOST: '::1',
    KUBERNETES_SERVICE_PORT: '443',
  };
  expect(resolveConnection({}, env, account)).toMatchObject({
    cluster: { server: 'https://[::1]:443' },
    user: { tokenFile: `${account}/token` },
    namespace: 'mine',
  });
  expect(resolveConnection({}, { ...env, POD_NAMESPACE: 'given' }, account).namespace).toBe(
    'given',
  );
  expect(() => resolveConnection({}, { KUBECONFIG: '/nonexistent' }, account)).toThrow(
    'no kubeconfig was found',
  );
});

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', 'example.com', false],
  ['https://api.example.com', ' other, .EXAMPLE.com', false],
  ['https://example.com', '.example.com', true],
  ['https://badexample.com', 'example.com', true],
  ['https://api.example.com:6443', 'api.example.com:443', true],
  ['https://api.example.com:6443', 'api.example.com:6443', false],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '198.51.100.0/24', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://[2001:db8::1]', '2001:db8:0:0::1', false],
  ['https://[2001:db8::1]', '2001:db8::1:443', true],
  ['https://[2001:db8::1]:6443', '[2001:db8::1]:6443', false],
  ['https://192.0.2.7', '192.0.2.7', false],
  ['https://api.example.com', '*', false],
  ['https://127.0.0.1:6443', '', false],
  ['http://api.example.com', '', false],
])('%s with NO_PROXY="%s" goes through HTTPS_PROXY: %s', (server, NO_PROXY, proxied) => {
  expect(proxyFromEnvironment(new URL(server), { HTTPS_PROXY: 'proxy:3128', NO_PROXY })).toBe(
    proxied ? 'http://proxy:3128' : undefined,
  );
});

test.each([
  [['HOME', 'HOMEPATH', 'USERPROFILE'], [], 'HOME'],
  [['HOMEPATH', 'USERPROFILE'], ['HOME'], 'HOMEPATH'],
  [['USERPROFILE'], ['HOME', 'HOMEPATH'], 'USERPROFILE'],
  [[], ['HOME', 'HOMEPATH', 'USERPROFILE'], 'HOME'],
  [[], ['HOMEPATH', 'USERPROFILE'], 'USERPROFILE'],
])(
  'on Windows, with a kubeconfig in %j and none in %j, the home is %s',
  (configured, bare, home) => {
    const drive = tempDirectory();
    for (const name of configured) tempFile(`${name}/.kube/config`, '', drive);
    for (const name of bare) tempFile(`${name}/other`, '', drive);
    const env = {
      HOME: path.join(drive, 'HOME'),
      USERPROFILE: path.join(drive, 'USERPROFILE'),
      HOMEDRIVE: drive,
      HOMEPATH: '/HOMEPATH',
    };
    expect(kubeDirectory(env, 'win32')).toBe(path.join(drive, home, '.kube'));
  },
);
