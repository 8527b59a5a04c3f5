// A read of an external metric queries its backend, and under KEDA a failing one counts toward fallback.
import { expect, test } from 'vitest';
import { statusOf } from '../../support/analyse.js';
import { fakeCluster } from '../../support/fake-cluster.js';
import { object } from '../../support/findings.js';
import { busy, dumpOf, external } from '../../support/objects.js';
import { succeed } from '../../support/run.js';

const status = {
  ...statusOf(2, 2, 50),
  currentMetrics: [
    {
      type: 'External',
      external: { metric: { name: 's0-queue' }, current: { averageValue: '10' } },
    },
  ],
};
const scaledObject = (fallback, health) =>
  object('keda.sh/v1alpha1', 'ScaledObject', 'so', {
    spec: { scaleTargetRef: { name: 'web' }, fallback },
    status: { health: { 's0-queue': health } },
  });
const FALLBACK = { failureThreshold: 3, replicas: 6 };
const [HAPPY, FAILING] = [
  { status: 'Happy', numberOfFailures: 0 },
  { status: 'Failing', numberOfFailures: 1 },
];

const objectsOf = (scenario) =>
  dumpOf(
    {
      pods: busy(2, '50m'),
      metrics: [external('s0-queue', 'AverageValue', '10')],
      hpaMetadata: { ownerReferences: [{ kind: 'ScaledObject', name: 'so' }] },
      status,
      ...scenario,
    },
    Date.now(),
  ).items;

/** How often each command reads the metric, and what `explain` says. */
async function reads(scenario) {
  const cluster = await fakeCluster(objectsOf(scenario));
  let count = 0;
  cluster.intercept = ({ pathname }, response) => {
    if (pathname === '/apis/keda.sh')
      return response.json({ versions: [{ groupVersion: 'keda.sh/v1alpha1' }] });
    if (pathname === '/apis/keda.sh/v1alpha1')
      return response.json({ resources: [{ name: 'scaledobjects', kind: 'ScaledObject' }] });
    return pathname.endsWith('/s0-queue') && ++count && response.json({ items: [{ value: '20' }] });
  };
  const [item] = JSON.parse(await succeed(cluster.plugin('explain', 'web', '-ojson'))).items;
  const byExplain = count;
  await Promise.all([
    cluster.plugin('conflicts', 'web'),
    cluster.plugin('snapshot', 'web'),
    cluster.watch('web').then((watch) => watch.stop()),
  ]);
  return { item, byExplain, byOthers: count - byExplain };
}

test.each([
  ['healthy under a fallback', scaledObject(FALLBACK, HAPPY)],
  ['failing with no fallback', scaledObject(undefined, FAILING)],
])('a metric that is %s is read once', async (_, owner) => {
  const { item, byExplain, byOthers } = await reads({ others: [owner] });
  expect({ byExplain, certainty: item.certainty }).toEqual({ byExplain: 1, certainty: 'Exact' });
  expect(byOthers).toBeGreaterThanOrEqual(3);
});

test.each([
  ['ScalingDisabled', { replicas: 0, pods: [] }],
  ['AboveMaxReplicas', { replicas: 11 }],
  [
    'AmbiguousSelector',
    { others: objectsOf({ name: 'rival', selects: 'web', replicas: 2, pods: [] }) },
  ],
])('at %s the controller reads no metric, and nor do we', async (reason, scenario) => {
  expect(await reads(scenario)).toMatchObject({
    item: { reason, certainty: 'Exact' },
    byExplain: 0,
    byOthers: 0,
  });
});

test('a metric that is failing under a fallback is taken from the status', async () => {
  expect(await reads({ others: [scaledObject(FALLBACK, FAILING)] })).toMatchObject({
    item: {
      desiredReplicas: 2,
      certainty: 'Inferred',
      metrics: [{ source: 'status' }],
      inferences: [expect.stringContaining("count toward KEDA's fallback")],
    },
    byExplain: 0,
    byOthers: 0,
  });
});

test.each([
  ['a 503', (response) => response.json({}, 503, { 'retry-after': '0' }), 1],
  ['a broken connection', (response) => Boolean(response.destroy()), 2],
  [
    'a 429, which never reached it,',
    (response) => response.json({}, 429, { 'retry-after': '0' }),
    6,
  ],
])('after %s a metric has been asked for this often', async (_, fault, times) => {
  const cluster = await fakeCluster(objectsOf({}));
  let count = 0;
  cluster.intercept = ({ pathname }, response) =>
    pathname.endsWith('/s0-queue') && ++count && fault(response);
  await succeed(cluster.plugin('explain', 'web'));
  expect(count).toBe(times);
});
