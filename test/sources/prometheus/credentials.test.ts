// Where the cluster's credentials and the user's secrets go, and where they never do.
import { expect, test } from 'vitest';
import { certificate } from '../../support/certificates.js';
import { expectRefusal, expectSuccess } from '../../support/connecting.js';
import { answering, fakePrometheus, OBJECTS } from '../../support/fake-prometheus.js';
import { fakeServer } from '../../support/fake-server.js';
import { plugin, tempFile, unwrapped } from '../../support/run.js';

const identity = certificate('server');
const headersAt = ({ requests }, name) => [
  ...new Set(requests.map(({ headers }) => headers[name])),
];
const clusterWith = (intercept, more = []) =>
  fakeServer([...OBJECTS, ...more], intercept, identity);

function routeTo({ address }, field = 'status') {
  const { host } = new URL(address);
  return {
    apiVersion: 'route.openshift.io/v1',
    kind: 'Route',
    metadata: { name: 'thanos-querier', namespace: 'openshift-monitoring' },
    ...(field === 'status' ? { status: { ingress: [{ host }] } } : { spec: { host } }),
  };
}

test("a URL gets none of the cluster's credentials, even if it is the API server's own", async () => {
  const [cluster, prometheus] = [await clusterWith(answering()), await fakePrometheus()];
  expectSuccess(await cluster.plugin('history', 'web', '--prometheus', prometheus.address));
  expect(headersAt(cluster, 'authorization')).toEqual(['Bearer abc']);
  expect(headersAt(prometheus, 'authorization')).toEqual([undefined]);

  const ca = tempFile('ca', identity.cert);
  await cluster.plugin('history', 'web', '--prometheus', cluster.address, '--prometheus-ca', ca);
  const requests = cluster.requests.filter(({ url }) => url.searchParams.has('query'));
  expect(headersAt({ requests }, 'authorization')).toEqual([undefined]);
});

test("the cluster's own route gets its token, and the output says that it was used", async () => {
  const thanos = await fakePrometheus({ identity });
  const cluster = await clusterWith(undefined, [routeTo(thanos)]);
  const { stdout } = await cluster.plugin('history', 'web');
  expect(unwrapped(stdout)).toContain(`the thanos-querier route (${thanos.address})`);
  expect(headersAt(thanos, 'authorization')).toEqual(['Bearer abc']);
});

test('a route that no router has admitted gets nothing', async () => {
  const thanos = await fakePrometheus({ identity });
  const cluster = await clusterWith(undefined, [routeTo(thanos, 'spec')]);
  expect((await cluster.plugin('history', 'web')).stderr).toContain('no Prometheus was found');
  expect(thanos.requests).toEqual([]);
});

test('a route with a certificate that is not trusted gets nothing', async () => {
  const thanos = await fakePrometheus({ identity: certificate('stranger') });
  const cluster = await clusterWith(undefined, [routeTo(thanos)]);
  expect((await cluster.plugin('history', 'web')).stderr).toMatch(/cannot trust.*--prometheus-ca/);
  expect(thanos.requests).toEqual([]);
});

test.each(['a URL', 'the route', 'the proxy'])(
  'a redirect from %s is not followed',
  async (way) => {
    const elsewhere = await fakePrometheus();
    const redirect = ({ searchParams }, response) =>
      searchParams.has('query') &&
      response.json({}, 302, { location: `${elsewhere.address}/api/v1/query?code=hush` });
    const front = await fakePrometheus({ intercept: redirect, identity });
    const cluster = await clusterWith(redirect, way === 'the route' ? [routeTo(front)] : []);
    const flags = {
      'a URL': ['--prometheus', front.address, '--prometheus-ca', tempFile('ca', identity.cert)],
      'the route': [],
      'the proxy': ['--prometheus', 'svc/monitoring/prometheus:9090'],
    };
    const { stderr } = await cluster.plugin('history', 'web', ...flags[way]);
    expect(stderr).toContain(`redirects to ${elsewhere.address}/api/v1/query, and`);
    expect(elsewhere.requests).toEqual([]);
  },
);

test("through the proxy, a token for Prometheus does not replace the cluster's", async () => {
  const cluster = await clusterWith(answering());
  const env = { ...cluster.env, KUBECTL_HPA_PROMETHEUS_TOKEN: 'other' };
  const flags = ['--prometheus=svc/mimir/query:8080/prometheus', '--prometheus-tenant=team'];
  expectSuccess(await plugin(['history', 'web', ...flags], { env }));
  expect(headersAt(cluster, 'authorization')).toEqual(['Bearer abc']);
  const { url, headers } = cluster.requests.at(-1);
  expect(url.pathname).toContain('/namespaces/mimir/services/query:8080/proxy/prometheus/api/v1/');
  expect(headers['x-scope-orgid']).toBe('team');
});

test.each(['svc/a/b:80/../../secrets', 'svc/a/b/%2e%2e/x', 'svc/a/..', 'localhost:9090'])(
  '%s is not an address',
  async (address) => {
    const cluster = await clusterWith();
    const { code, stderr } = await cluster.plugin('history', '--prometheus', address);
    expect([code, stderr]).toEqual([2, expect.stringContaining('svc/NAMESPACE/NAME[:PORT]')]);
    expect(cluster.requests).toEqual([]);
  },
);

test('headers, a tenant and secrets from the environment reach a URL', async () => {
  const prometheus = await fakePrometheus();
  const flags = ['--prometheus-header', 'X-Team: a=b', '--prometheus-tenant', 'one|two'];
  const env = {
    KUBECTL_HPA_PROMETHEUS_TOKEN: 'hush\n',
    KUBECTL_HPA_PROMETHEUS_HEADERS: 'X-Key: 1\r\nX-Other=2\n',
  };
  expectSuccess(await prometheus.history(flags, env));
  const names = ['authorization', 'x-team', 'x-scope-orgid', 'x-key', 'x-other'];
  expect(names.flatMap((name) => headersAt(prometheus, name))).toEqual([
    'Bearer hush',
    'a=b',
    'one|two',
    '1',
    '2',
  ]);
});

test('a login or a key in the URL is sent, and never shown', async () => {
  const [cluster, prometheus] = [await clusterWith(), await fakePrometheus()];
  const url = `${prometheus.address.replace('//', '//me:hush%21@')}/p/?key=hush`;
  const env = { ...cluster.env, KUBECTL_HPA_PROMETHEUS: url };
  for (const output of ['wide', 'json', 'markdown', 'html']) {
    const { stdout, stderr } = await plugin(['history', 'web', '-o', output], { env });
    expect(stdout).toContain('127.0.0.1');
    expect(stdout + stderr).not.toContain('hush');
  }
  expect(headersAt(prometheus, 'authorization')).toEqual([`Basic ${btoa('me:hush!')}`]);
  const { pathname, searchParams } = prometheus.requests[0].url;
  expect([pathname, searchParams.get('key')]).toEqual(['/p/api/v1/query', 'hush']);
});

test('a header that is not one is refused without being repeated', async () => {
  const { code, stderr } = await (await fakePrometheus()).history(['--prometheus-header', 'hush']);
  expect([code, stderr.includes('hush')]).toEqual([2, false]);
});

test('a URL is trusted only with its authority', async () => {
  const prometheus = await fakePrometheus({ identity });
  expectRefusal(await prometheus.history(), /cannot trust/, /--prometheus-ca/);
  expectRefusal(await prometheus.history(['--prometheus-ca', 'nowhere']), /cannot read nowhere/);
  expectRefusal(await prometheus.history(['--prometheus-ca', tempFile('ca', '')]), /no PEM/);
  expect(prometheus.requests).toEqual([]);
  expectSuccess(await prometheus.history(['--prometheus-ca', tempFile('ca', identity.cert)]));
});

test('a Service that was only found gets no header but the tenant, and one for monitoring is preferred', async () => {
  const service = (namespace, app) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { namespace, name: 'metrics', labels: { app } },
  });
  const services = [service('team', 'thanos-query'), service('monitoring', 'prometheus')];
  const cluster = await clusterWith(answering(), services);
  const env = { ...cluster.env, KUBECTL_HPA_PROMETHEUS_HEADERS: 'X-Key: hush' };
  const { stdout } = await plugin(['history', 'web', '--prometheus-tenant=team'], { env });
  expect(stdout).toContain('svc/monitoring/metrics');
  expect(headersAt(cluster, 'x-key')).toEqual([undefined]);
  expect(headersAt(cluster, 'x-scope-orgid')).toContain('team');
});

test('a password in what is no address is not repeated', async () => {
  const { code, stderr } = await plugin(['history'], {
    env: { KUBECTL_HPA_PROMETHEUS: 'me:hu/sh@prom' },
  });
  expect([code, /hu|sh@/.test(stderr)]).toEqual([2, false]);
});
