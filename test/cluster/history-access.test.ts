// Finding and reaching a real Prometheus through the real API server, as users with few permissions.
import { readFileSync } from 'node:fs';
import yaml from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { succeed, unwrapped } from '../support/run.js';
import { ControlPlane, freePorts } from './harness/control-plane.js';
import { fill, HOUR, MINUTE, steps } from './harness/filled-days.js';
import { MetricStore } from './harness/prometheus.js';
import { keeping, relabelled } from './harness/scrape-traps.js';
import { exposed } from './harness/service-proxy.js';

const end = Math.floor(Date.now() / MINUTE) * MINUTE;
const start = end - 2 * HOUR;
// At half a core each, these are 2, 4 and 2 pods.
const cores = steps([
  [30, 1],
  [30, 2],
  [60, 1],
]);
const rulesIn = (file) => yaml.load(readFileSync(file, 'utf8')).rules;
let plane, store;

async function serviceIn(namespace, labelled = (series) => series) {
  const { series, manifests } = fill({ name: 'web', namespace, cores }, { start, end });
  await store.write(series.flatMap(labelled));
  await plane.namespace(namespace);
  for (const object of manifests) await plane.api.create(object);
}

const history = (user, ...flags) =>
  plane.kubectl(['hpa', 'history', 'web', '-n', 'shop', `--token=${user}-token`, ...flags]);
const jsonOf = async (running) => JSON.parse(await succeed(running)).items[0];
const countsOf = ({ rescales }) => rescales.map(({ to }) => to);

beforeAll(async () => {
  [plane, store] = await Promise.all([ControlPlane.start(), MetricStore.prometheus()]);
  await serviceIn('shop');
  for (const user of ['alice', 'bob', 'carol'])
    await plane.grant(user, rulesIn('deploy/rbac.yaml'));
});
afterAll(() => Promise.all([plane.stop(), store.stop()]));

test('a cluster without a Prometheus gets what events show, and how to point at one', async () => {
  const { stdout, stderr } = await history('admin', '-ojson');
  expect(JSON.parse(stdout).items[0].source).toBe('events');
  expect(stderr).toMatch(/no Prometheus was found in the cluster.*--prometheus URL/);
  expect((await plane.plugin(['explain', 'web', '-n', 'shop', '--at', 'now'])).code).toBe(0);
  const at = await plane.plugin(['explain', 'web', '-n', 'shop', '--at', '03:12']);
  expect([at.code, at.stderr]).toEqual([1, expect.stringContaining('--prometheus URL')]);
});

test('with no flag it is found, past one that does not answer, and named', async () => {
  const named = (name) => ({ 'app.kubernetes.io/name': name });
  const namespace = 'monitoring';
  const [closed] = await freePorts(1);
  await exposed(plane, { namespace, name: 'thanos-query', labels: named('thanos-query') }, closed);
  await exposed(
    plane,
    { namespace, name: 'exporter', labels: named('prometheus-node-exporter') },
    store.port,
  );
  const metadata = { namespace, name: 'prometheus-k8s', labels: named('prometheus') };
  await exposed(plane, metadata, store.port);
  expect(unwrapped(await succeed(history('admin')))).toContain(
    'Prometheus at svc/monitoring/prometheus-k8s:9090',
  );
  expect(countsOf(await jsonOf(history('admin', '-ojson')))).toEqual([4, 2]);
});

test('a Service can be named without its port', async () => {
  const flags = ['-ojson', '--prometheus=svc/monitoring/prometheus-k8s'];
  expect(countsOf(await jsonOf(history('admin', ...flags)))).toEqual([4, 2]);
  const { stderr } = await history('admin', '--prometheus=svc/monitoring/typo');
  expect(stderr).toMatch(/"typo" not found\nCheck the Service's name/);
});

test.each([
  ['everywhere', 'alice', undefined],
  ['in one namespace', 'bob', 'monitoring'],
])('the optional role only reads, and is enough %s', async (_, user, namespace) => {
  const rules = rulesIn('deploy/rbac-prometheus.yaml');
  expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list']));
  expect((await jsonOf(history(user, '-ojson'))).source).toBe('events');
  await plane.grant(user, rules, namespace);
  expect(countsOf(await jsonOf(history(user, '-ojson')))).toEqual([4, 2]);
});

test.each([
  ['denied', 'carol', 'prometheus-k8s'],
  ['blocked', 'admin', 'thanos-query'],
])('a %s proxy gets the port-forward line', async (_, user, name) => {
  const { code, stderr } = await history(user, `--prometheus=svc/monitoring/${name}:9090`);
  expect(code).toBe(1);
  expect(stderr).toContain(
    `kubectl -n monitoring port-forward svc/${name} 9090:9090 and add --prometheus http://localhost:9090`,
  );
});

test('explain --at and simulate --since find it too', async () => {
  const at = new Date(start + 30 * MINUTE).toISOString().slice(0, 16);
  const [explained] = await plane.items(['explain', 'web', '-n', 'shop', '--at', `${at}Z`]);
  expect(explained).toMatchObject({
    currentReplicas: 2,
    desiredReplicas: 4,
    certainty: 'Inferred',
  });
  const [simulated] = await plane.items(['simulate', 'web', '-n', 'shop', '--since', '110m']);
  expect(simulated.peakReplicas).toBe(4);
});

test.each(['cluster', 'env'])(
  'clusters that go by %s are never added up, though they agree',
  async (label) => {
    await serviceIn(label, (series) =>
      ['eu', 'us'].map((value) => relabelled(series, { [label]: value })),
    );
    for (const command of [['history'], ['simulate', '--since=1h']]) {
      const { code, stderr } = await plane.plugin([...command, 'web', '-n', label]);
      expect([code, stderr]).toEqual([
        1,
        expect.stringMatching(`${label} is eu or us\n.*${label}=eu`),
      ]);
    }
    const flags = ['-n', label, '-ojson', `--prometheus-selector=${label}=us`];
    expect(await jsonOf(history('admin', ...flags))).toMatchObject({ peakReplicas: 4 });
  },
);

test('an exporter that came back under another label is the same cluster', async () => {
  const inZone = (series, zone, keeps) =>
    relabelled(keeping(series, keeps), { zone, cluster: 'eu' });
  await serviceIn('moved', (series) =>
    [
      inZone(series, 'a', (time) => time < end - 4 * MINUTE),
      inZone(series, 'b', (time) => time > end - 5 * MINUTE),
    ].filter(({ times }) => times.length > 0),
  );
  const moved = await jsonOf(history('admin', '-n', 'moved', '-ojson'));
  expect([countsOf(moved), moved.sourceName]).toEqual([
    [4, 2],
    expect.stringContaining('(cluster=eu)'),
  ]);
});

test('a path prefix is kept', async ({ onTestFinished }) => {
  const prefixed = await MetricStore.prometheus({ prefix: '/team/prometheus' });
  onTestFinished(() => prefixed.stop());
  await prefixed.write(fill({ name: 'web', namespace: 'shop', cores }, { start, end }).series);
  await exposed(plane, { namespace: 'team', name: 'metrics' }, prefixed.port);
  for (const address of [prefixed.url, 'svc/team/metrics:web/team/prometheus'])
    expect(countsOf(await jsonOf(history('admin', '-ojson', '--prometheus', address)))).toEqual([
      4, 2,
    ]);
});
