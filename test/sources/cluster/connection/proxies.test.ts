import { describe, expect, onTestFinished, test } from 'vitest';
import { signed } from '../../../support/certificates.js';
import { expectRefusal, expectSuccess, reachable } from '../../../support/connecting.js';
import { httpProxy, socksProxy } from '../../../support/proxies.js';
import { tempFile } from '../../../support/run.js';

const root = signed('root');
const issuer = signed('intermediate', { issuer: root });
const authority = tempFile('ca', issuer.cert);
// Addresses that are reserved for examples. The proxies connect to loopback, whatever they are asked.
const named = signed('server', { issuer, names: ['2001:db8::1', '192.0.2.1', 'api.invalid'] });
const local = signed('local', { issuer, names: ['localhost', '127.0.0.1'] });

async function behind(startProxy, identity, proxyOptions) {
  const server = await reachable(identity);
  const proxy = await startProxy(server.port, proxyOptions);
  onTestFinished(proxy.close);
  const explain = (address, cluster, env) =>
    server.explain({
      cluster: {
        server: address,
        'certificate-authority': authority,
        'proxy-url': proxy.url,
        ...cluster,
      },
      env,
    });
  return { server, proxy, explain };
}

describe.each([
  ['HTTP', httpProxy],
  ['SOCKS', socksProxy],
])('through a %s proxy', (_, startProxy) => {
  test.each(['[2001:db8::1]:6443', '192.0.2.1:6443', 'api.invalid:6443'])(
    '%s is reached',
    async (address) => {
      const { proxy, explain } = await behind(startProxy, named);
      expectSuccess(await explain(`https://${address}`));
      expect(new Set(proxy.asked)).toEqual(new Set([address]));
    },
  );

  test.each(['[2001:db8::1]', '192.0.2.1'])(
    "%s may not show another host's certificate",
    async (address) => {
      const { server, explain } = await behind(startProxy, local);
      expectRefusal(await explain(`https://${address}`), /cannot trust/);
      expect(server.requests).toEqual([]);
    },
  );
});

test('a plain HTTP server is asked for by its URL, with no tunnel', async () => {
  const { proxy, explain } = await behind(httpProxy, null);
  expectSuccess(await explain('http://[2001:db8::1]:8080'));
  expect(proxy.asked[0]).toMatch('http://[2001:db8::1]:8080/');
});

test("a proxy's own certificate is checked, by the kubeconfig's authority or the system's", async () => {
  const company = signed('company');
  const identity = signed('proxy', { issuer: company, names: ['127.0.0.1'] });
  const { explain } = await behind(httpProxy, named, { identity });
  const address = 'https://api.invalid';
  expectRefusal(await explain(address), /cannot trust/);
  expectSuccess(await explain(address, {}, { SSL_CERT_FILE: tempFile('ca', company.cert) }));
  expectSuccess(
    await explain(address, { 'certificate-authority': tempFile('ca', issuer.cert + company.cert) }),
  );
});

test.each([403, 407])("a proxy's %i is not taken for the server's", async (refuseWith) => {
  const { explain } = await behind(httpProxy, named, { refuseWith });
  expectRefusal(
    await explain('https://api.invalid'),
    `cannot reach .*the proxy answered ${refuseWith}`,
  );
});

test.each(['ftp://me:hunter2@127.0.0.1', 'http://me:hunter2@127.0.0.1:port'])(
  'the proxy %s is refused without its password',
  async (address) => {
    const result = await (await reachable()).explain({ cluster: { 'proxy-url': address } });
    expectRefusal(result, /not an http, https or socks5 URL/, /proxy-url/);
    expect(result.stderr).not.toContain('hunter2');
  },
);
