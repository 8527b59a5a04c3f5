// Each case gives the real kubectl and the plugin the same kubeconfig, flags and environment. Nobody
// here may list HPAs, so the server's refusal tells who each of them arrived as, and where.
import { chmodSync, readFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { listen, signed } from '../support/certificates.js';
import { busy } from '../support/objects.js';
import { gateway, httpProxy, relay, socksProxy } from '../support/proxies.js';
import { run, start, succeed, tempDirectory, tempFile, until } from '../support/run.js';
import { ControlPlane } from './harness/control-plane.js';
import { stage } from './harness/stage.js';

let plane;
beforeAll(async () => {
  plane = await ControlPlane.start();
  await stage(plane, { name: 'web', namespace: 'shop', pods: busy(2, '50m') });
});
afterAll(() => plane?.stop());

function arrival({ code, stdout, stderr }) {
  const [, user, namespace] =
    /User "(.*?)" cannot list .* in the namespace "(.*?)"/.exec(stderr) ?? [];
  expect(stderr).not.toMatch(/\n\s+at /);
  if (code === 0) return /^web /m.test(stdout) ? 'saw web' : 'saw nothing';
  return user ? `${user} in ${namespace}` : 'refused';
}

async function both(expected, { files, flags = [], env, cwd = plane.directory }) {
  const options = { env: { KUBECONFIG: files.join(path.delimiter), ...env }, cwd };
  const theirs = await plane.kubectl(['get', 'hpa', ...flags], options);
  const ours = await plane.kubectl(['hpa', 'explain', ...flags], options);
  expect(arrival(theirs), theirs.stderr).toBe(expected);
  expect(arrival(ours), ours.stderr).toBe(expected);
  return ours;
}

const config = (...parts) => tempFile('config', plane.config(...parts));
const alice = { token: 'alice-token' };
const admin = { token: 'admin-token' };
const base64 = (text) => Buffer.from(text).toString('base64');
const noAuthority = { 'certificate-authority': undefined };

function named(name, user, namespace) {
  return JSON.parse(
    JSON.stringify(plane.config(user, {}, { namespace })).replaceAll('"test"', `"${name}"`),
  );
}

describe('kubeconfig files', () => {
  test("the first file's context wins; missing and empty files are skipped", () =>
    both('alice in one', {
      files: [
        '/nonexistent/config',
        tempFile('empty', ''),
        '',
        tempFile('a', named('a', alice, 'one')),
        tempFile('b', named('b', { token: 'bob-token' }, 'two')),
      ],
    }));

  test('of two entries with one name, the first wins', () =>
    both('alice in default', {
      files: [config(alice), config({ token: 'bob-token' }, {}, { namespace: 'two' })],
    }));

  test('a context may use entries of other files, and an unused entry may be broken', () => {
    const { contexts, ...rest } = plane.config(alice);
    const broken = {
      'current-context': 'test',
      contexts,
      clusters: [{ name: 'unused', cluster: {} }],
    };
    return both('alice in default', { files: [tempFile('a', broken), tempFile('b', rest)] });
  });

  test('paths are relative to the file that holds them', () => {
    const directory = tempDirectory();
    tempFile('pki/ca.crt', plane.identity.cert, directory);
    tempFile('token', 'bob-token\n', directory);
    return both('bob in default', {
      files: [
        tempFile(
          'config',
          plane.config({ tokenFile: 'token' }, { 'certificate-authority': 'pki/ca.crt' }),
          directory,
        ),
      ],
    });
  });

  test('a tokenFile wins over a token, unless it is missing or empty', async () => {
    await both('bob in default', {
      files: [config({ ...alice, tokenFile: tempFile('token', 'bob-token') })],
    });
    await both('alice in default', { files: [config({ ...alice, tokenFile: '/nonexistent' })] });
    await both('alice in default', {
      files: [config({ ...alice, tokenFile: tempFile('token', '') })],
    });
    await both('refused', { files: [config({ tokenFile: tempFile('token', '') })] });
  });

  test('client certificates work inline and from files', async () => {
    const { cert, key } = plane.clientIdentity;
    await both('erin in default', {
      files: [config({ 'client-certificate-data': base64(cert), 'client-key-data': base64(key) })],
    });
    await both('erin in default', {
      files: [config({})],
      flags: ['--client-certificate', 'client.crt', '--client-key', tempFile('key', key)],
    });
  });

  test('a context without a user still uses the certificate authority', () =>
    both('bob in default', {
      files: [config(alice, {}, { user: undefined })],
      flags: ['--token=bob-token'],
    }));

  test('contradictory settings are refused', async () => {
    await both('refused', {
      files: [config(admin, { 'certificate-authority-data': base64(plane.identity.cert) })],
    });
    await both('refused', { files: [config(admin, { 'insecure-skip-tls-verify': true })] });
    await both('refused', { files: [config(admin)], flags: ['--as-group=ops'] });
    await both('refused', { files: [config(admin)], flags: ['--context=other'] });
  });
});

describe('authorities', () => {
  const root = signed('root');
  const issuer = signed('intermediate', { issuer: root });
  const other = signed('other', { issuer: root });
  const leaf = signed('gateway', { issuer, names: ['127.0.0.1', '2001:db8::1', 'api.invalid'] });
  const fileOf = ({ cert }) => tempFile('ca.pem', cert);
  let front;
  beforeAll(async () => {
    front = await gateway(plane.port, plane.identity.cert, {
      ...leaf,
      cert: leaf.cert + issuer.cert,
    });
  });
  afterAll(() => front?.close());
  const trusting = (authority, cluster) => [
    config(alice, {
      server: front.url,
      'certificate-authority': authority && fileOf(authority),
      ...cluster,
    }),
  ];

  test("the kubeconfig's may be an intermediate, and is the only one", async () => {
    await both('alice in default', { files: trusting(issuer) });
    await both('alice in default', { files: trusting(leaf) });
    await both('refused', { files: trusting(other), env: { SSL_CERT_FILE: fileOf(root) } });
  });

  test('without one, SSL_CERT_FILE and SSL_CERT_DIR count', async () => {
    const files = trusting(undefined);
    await both('alice in default', { files, env: { SSL_CERT_FILE: fileOf(root) } });
    await both('alice in default', { files, env: { SSL_CERT_FILE: fileOf(issuer) } });
    await both('alice in default', {
      files,
      env: { SSL_CERT_DIR: `/nonexistent:${path.dirname(fileOf(root))}` },
    });
    await both('refused', { files, env: { SSL_CERT_FILE: fileOf(other) } });
  });

  test("without one, the system's store counts", async ({ skip }) => {
    // A private mount namespace gives both a store without touching this machine's.
    const withStore = (command, options) =>
      run(
        'unshare',
        [
          '--map-root-user',
          '--mount',
          'sh',
          '-c',
          `mount --bind ${path.dirname(fileOf(root))} /etc/ssl/certs && ${command}`,
        ],
        options,
      );
    if ((await withStore('true').catch(() => ({}))).code !== 0)
      skip(
        'no mount namespaces here; test/sources/cluster/connection/trust.test.ts covers the rules',
      );
    const env = { PATH: plane.env.PATH, KUBECONFIG: trusting(undefined)[0] };
    for (const command of ['get hpa', 'hpa explain'])
      expect(arrival(await withStore(`kubectl ${command}`, { env }))).toBe('alice in default');
  });

  test.each([
    ['HTTP', httpProxy],
    ['SOCKS', socksProxy],
  ])('a server behind a %s proxy is checked by its own name or address', async (_, startProxy) => {
    const proxy = await startProxy(front.port);
    onTestFinished(proxy.close);
    const at = (host) => ({
      files: trusting(root, { server: `https://${host}:6443`, 'proxy-url': proxy.url }),
    });
    await both('alice in default', at('[2001:db8::1]'));
    expect(new Set(proxy.asked)).toEqual(new Set(['[2001:db8::1]:6443']));
    await both('alice in default', at('api.invalid'));
    await both('refused', at('[2001:db8::2]'));
  });
});

describe('flags', () => {
  test('--context, --user, --cluster and --kubeconfig choose; the last of a repeated flag wins', async () => {
    const files = [
      tempFile('a', named('a', alice, 'one')),
      tempFile('b', named('b', { token: 'bob-token' }, 'two')),
    ];
    await both('bob in two', { files, flags: ['--context', 'a', '--context=b'] });
    await both('bob in last', {
      files,
      flags: ['--user', 'b', '--cluster', 'b', '-n', 'first', '-nlast', '-A=false'],
    });
    await both('bob in two', {
      files,
      flags: [
        '--kubeconfig',
        files[1],
        '--request-timeout=5',
        '--disable-compression',
        '--cache-dir',
        tempDirectory(),
      ],
    });
    await both('carol in default', {
      files: ['/nonexistent'],
      flags: ['-s', plane.server, '--certificate-authority=server.crt', '--token', 'carol-token'],
    });
  });

  test('--insecure-skip-tls-verify=false leaves the checks on', async () => {
    const files = [config(alice, noAuthority)];
    expect(
      (await both('refused', { files, flags: ['--insecure-skip-tls-verify=false'] })).stderr,
    ).toContain('cannot trust');
    await both('alice in default', { files, flags: ['--insecure-skip-tls-verify'] });
    await both('alice in default', {
      files: [config(alice)],
      flags: ['--insecure-skip-tls-verify=true'],
    });
  });

  test('--tls-server-name is the name that is checked', async () => {
    await both('alice in default', {
      files: [config(alice)],
      flags: ['--tls-server-name=kubernetes.invalid'],
    });
    await both('refused', { files: [config(alice, { 'tls-server-name': 'other.invalid' })] });
  });

  test('impersonation carries every group, from flags or the kubeconfig', async () => {
    await plane.grant(
      'ops',
      [{ apiGroups: ['autoscaling'], resources: ['horizontalpodautoscalers'], verbs: ['list'] }],
      'shop',
      'Group',
    );
    await both('dave in shop', {
      files: [config(admin)],
      flags: ['-n', 'shop', '--as=dave', '--as-uid=7'],
    });
    await both('saw web', {
      files: [config(admin)],
      flags: ['-n', 'shop', '--as=dave', '--as-group=ops', '--as-group', 'dev'],
    });
    await both('saw web', {
      files: [config({ ...admin, as: 'dave', 'as-groups': ['dev', 'ops'] })],
      flags: ['-n', 'shop'],
    });
  });

  test('impersonation carries the uid and extras', async () => {
    await plane.grant('carol', [{ apiGroups: [''], resources: ['users'], verbs: ['impersonate'] }]);
    const carol = { token: 'carol-token', as: 'dave' };
    await both('dave in default', { files: [config(carol)] });
    expect(
      (await both('refused', { files: [config(carol)], flags: ['--as-uid=7'] })).stderr,
    ).toContain('"uids"');
    expect(
      (
        await both('refused', {
          files: [config({ ...carol, 'as-user-extra': { 'a.io/b': ['c'] } })],
        })
      ).stderr,
    ).toContain('userextras/a.io/b');
  });
});

describe('login plugins', () => {
  /** A plugin that logs each run, and prints the nth of these credentials. */
  function login(statuses, exec = {}, user = {}) {
    const directory = tempDirectory();
    const log = tempFile('runs', '', directory);
    const script = `#!${process.execPath}
      const fs = require('fs');
      const run = fs.readFileSync(process.env.LOG, 'utf8').split('\\n').length - 1;
      fs.appendFileSync(process.env.LOG, process.env.KUBERNETES_EXEC_INFO.trim() + '\\n');
      console.error('Open the browser to log in');
      const statuses = JSON.parse(process.argv[2]);
      console.log(JSON.stringify({ kind: 'ExecCredential', apiVersion: 'client.authentication.k8s.io/v1', status: statuses[run] ?? statuses.at(-1) }));`;
    chmodSync(tempFile('test-login', script, directory), 0o755);
    const entry = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: './test-login',
      args: [JSON.stringify(statuses)],
      env: [{ name: 'LOG', value: log }],
      interactiveMode: 'IfAvailable',
      ...exec,
    };
    const file = tempFile('config', plane.config({ exec: entry, ...user }), directory);
    return {
      directory,
      files: [file],
      runs: () => readFileSync(log, 'utf8').split('\n').filter(Boolean).map(JSON.parse),
    };
  }

  test('run once a command, with the same exec info as from kubectl, and their prompt is shown', async () => {
    const { files, runs } = login([admin], { provideClusterInfo: true });
    expect((await both('saw web', { files, flags: ['-n', 'shop'] })).stderr).toBe(
      'Open the browser to log in\n',
    );
    const [theirs, ours, ...more] = runs();
    expect(more).toEqual([]);
    delete theirs.spec.cluster.config;
    expect(ours).toEqual(theirs);
  });

  test('are run again, once, after a 401', async () => {
    const { files, runs } = login([{ token: 'expired' }, admin]);
    expect(
      await succeed(plane.plugin(['explain', 'web', '-n', 'shop', '--kubeconfig', files[0]])),
    ).toContain('Holding at 2');
    expect(runs()).toHaveLength(2);
  });

  test('may issue a client certificate, with an empty token', () =>
    both(
      'erin in default',
      login([
        {
          token: '',
          clientCertificateData: plane.clientIdentity.cert,
          clientKeyData: plane.clientIdentity.key,
        },
      ]),
    ));

  test("are looked up on the user's PATH, and never in the current directory", async () => {
    const bare = { command: 'test-login' };
    const { files, directory } = login([alice], bare);
    await both('alice in default', { files, env: { PATH: `${plane.env.PATH}:${directory}` } });
    await both('refused', { files, env: { PATH: `${plane.env.PATH}:.` }, cwd: directory });
    const env = [
      { name: 'PATH', value: directory },
      { name: 'LOG', value: tempFile('runs', '') },
    ];
    await both('refused', login([alice], { ...bare, env }));
  });

  test('are skipped when there is a token', async () => {
    const { files, runs } = login([admin], {}, alice);
    await both('alice in default', { files });
    expect(runs()).toEqual([]);
  });

  test('that are missing show their install hint', async () => {
    const { stderr } = await both(
      'refused',
      login([], { command: 'no-such-login', installHint: 'Run: brew install login' }),
    );
    expect(stderr).toBe(
      'error: the login plugin "no-such-login" is not installed\nRun: brew install login\n',
    );
  });

  test('an expired oidc token works again after the kubectl command that is advised', async () => {
    const grants = [];
    const issuer = http.createServer((request, response) => {
      if (request.method === 'POST') grants.push(request.url);
      const tokens = { access_token: 'unused', id_token: 'alice-token', refresh_token: 'second' };
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(
          JSON.stringify(request.method === 'POST' ? tokens : { token_endpoint: `${url}/token` }),
        );
    });
    const url = `http://127.0.0.1:${await listen(issuer)}`;
    onTestFinished(() => issuer.close().closeAllConnections());
    const expired = ['{}', JSON.stringify({ exp: 1e9 }), '']
      .map((part) => Buffer.from(part).toString('base64url'))
      .join('.');
    const settings = {
      'id-token': expired,
      'refresh-token': 'first',
      'client-id': 'k',
      'idp-issuer-url': url,
    };
    const options = {
      env: { KUBECONFIG: config({ 'auth-provider': { name: 'oidc', config: settings } }) },
    };
    expect((await plane.kubectl(['hpa', 'explain'], options)).stderr).toContain(
      'such as kubectl version',
    );
    expect(grants).toEqual([]);
    await succeed(plane.kubectl(['version'], options));
    expect(arrival(await plane.kubectl(['hpa', 'explain'], options))).toBe('alice in default');
  });
});

describe('routes', () => {
  test.each([
    ['HTTP', httpProxy],
    ['SOCKS', socksProxy],
  ])('proxy-url through %s', async (_, startProxy) => {
    const proxy = await startProxy(plane.port);
    const files = [config(alice, { 'proxy-url': proxy.url })];
    await both('alice in default', { files });
    proxy.asked.length = 0;
    await plane.plugin(['explain', '--kubeconfig', files[0]]);
    proxy.close();
    expect(proxy.asked.length).toBeGreaterThan(0);
  });

  test('HTTPS_PROXY is used, but never for loopback', async () => {
    const proxy = await httpProxy(plane.port);
    const env = { HTTPS_PROXY: proxy.url, NO_PROXY: 'other.invalid,10.0.0.0/8' };
    await both('alice in default', { files: [config(alice)], env });
    expect(proxy.asked).toEqual([]);
    // Only the proxy can reach this name.
    await both('alice in default', {
      files: [config(alice, { server: 'https://kubernetes.invalid' })],
      env,
    });
    proxy.close();
  });

  test('kubectl proxy serves it over plain HTTP', async () => {
    const proxy = start('kubectl', ['proxy', '--port=0', '--address=127.0.0.1'], plane.options());
    const [address] = await until('kubectl proxy', () =>
      /127\.0\.0\.1:\d+/.exec(proxy.output.stdout),
    );
    await both('saw web', {
      files: [config(alice, { server: `http://${address}`, ...noAuthority })],
      flags: ['-n', 'shop'],
    });
    await both('saw web', { files: ['/nonexistent'], flags: ['-n', 'shop', '-s', address] });
    proxy.child.kill();
  });

  test('one command uses one connection', async () => {
    const link = await relay(plane.port);
    await succeed(plane.plugin(['explain', 'web', '-n', 'shop', '--server', link.url]));
    link.close();
    expect(link.asked).toHaveLength(1);
  });

  test('in a pod, the service account is used', async ({ skip }) => {
    // Both read a fixed path, which a private mount namespace can supply without touching this machine's.
    const inNamespace = (script, options) =>
      run(
        'unshare',
        ['--map-root-user', '--mount', 'sh', '-c', `mount -t tmpfs none /var/run && ${script}`],
        options,
      );
    if ((await inNamespace('true').catch(() => ({}))).code !== 0)
      skip(
        'no mount namespaces here; test/sources/cluster/connection/kubeconfig.test.ts covers the rules',
      );
    const account = tempDirectory();
    Object.entries({
      token: 'dave-token',
      'ca.crt': plane.identity.cert,
      namespace: 'mine\n',
    }).forEach(([name, text]) => tempFile(name, text, account));
    const env = {
      PATH: plane.env.PATH,
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: String(plane.port),
    };
    for (const command of ['get hpa', 'hpa explain']) {
      const script = `mkdir -p /var/run/secrets/kubernetes.io && cp -r ${account} /var/run/secrets/kubernetes.io/serviceaccount && kubectl ${command}`;
      expect(arrival(await inNamespace(script, { env }))).toBe('dave in mine');
    }
  });
});
