// The watch's session and streams, on a stand-in server where the test plays the controller.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { statusOf } from '../../support/analyse.js';
import { fakeCluster } from '../../support/fake-cluster.js';
import { object, scaledBy } from '../../support/findings.js';
import { at, busy, dumpOf, external } from '../../support/objects.js';
import { plugin, succeed, tempFile, until } from '../../support/run.js';

const objectsOf = (scenario) =>
  dumpOf({ pods: busy(2, '50m'), status: statusOf(2, 2, 50), ...scenario }, Date.now()).items;
const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const outline = (events) =>
  events.flatMap(({ type, to, by }) =>
    type === 'Decision' ? [] : [type, to, by].filter(Boolean).join(' '),
  );
const refuse = (response) => response.json({ message: 'forbidden' }, 403);

async function steady(scenario, ...args) {
  const objects = objectsOf(scenario);
  const cluster = await fakeCluster(objects);
  const watched = (plural) =>
    until(`a watch of ${plural}`, () => cluster.watchesOf(plural).length > 0);
  const setCount = (replicas, manager) =>
    cluster.change('Deployment', (deployment) => {
      deployment.spec.replicas = replicas;
      deployment.metadata.managedFields = [scaledBy(manager)];
    });
  const setStatus = (status) =>
    cluster.change(
      'HorizontalPodAutoscaler',
      (hpa) => (hpa.status = { ...status, lastScaleTime: at(Date.now(), 0) }),
    );
  /** Each of the two pods requests 100m against a 50% target, so 25m of usage asks for one replica. */
  const rescale = async (from, to) => {
    await Promise.all(['deployments', 'horizontalpodautoscalers'].map(watched));
    for (const { containers } of objects.filter(({ kind }) => kind === 'PodMetrics'))
      containers[0].usage = { cpu: `${25 * to}m` };
    setCount(to, 'kube-controller-manager');
    setStatus(statusOf(from, to, 25 * to, 'SucceededRescale'));
  };
  return { cluster, watched, setCount, setStatus, rescale, watch: () => cluster.watch(...args) };
}

test('a rescale and a write by hand are told apart, and the replay equals the live run', async () => {
  const recording = tempFile('r.jsonl', '');
  const { rescale, setCount, ...scene } = await steady({}, 'web', '--record', recording);
  const watch = await scene.watch();
  await rescale(2, 4);
  await watch.seen('Rescaled');
  setCount(3, 'kubectl');
  await watch.seen('Rescaled', 2);
  const events = await watch.stop();
  expect(events.filter(({ type }) => type === 'Rescaled')).toMatchObject([
    { from: 2, to: 4, by: 'hpa', basis: 'Reconstructed', predicted: true },
    { from: 4, to: 3, by: 'kubectl' },
  ]);
  expect(linesOf(await succeed(plugin(['watch', '-f', recording, '-ojson'])))).toEqual(events);
});

test('a short pause of the watch is no gap, but its polls say how late news may be', async () => {
  const recording = tempFile('r.jsonl', '');
  const watch = await (await steady({}, 'web', '--record', recording)).watch();
  watch.child.kill('SIGSTOP');
  await sleep(1000);
  watch.child.kill('SIGCONT');
  const wholeLines = () => readFileSync(recording, 'utf8').replace(/[^\n]*$/, '');
  const polls = () => linesOf(wholeLines()).filter(({ op }) => op === 'decide');
  await until('a poll after the pause', () => polls().some(({ backlog }) => backlog >= 1000));
  await until('a poll that has forgotten it', () => !(polls().at(-1).backlog >= 1000));
  expect(outline(await watch.stop())).toEqual([]);
});

test.each([
  ['expires', `${JSON.stringify({ type: 'ERROR', object: { code: 410, message: 'too old' } })}\n`],
  ['is cut off', '{"type":"MODI'],
])('a stream that %s is a gap, and is listed again', async (_, lastLine) => {
  const { cluster, watched, rescale, ...scene } = await steady();
  const watch = await scene.watch();
  await watched('deployments');
  cluster.endWatches(lastLine);
  await watch.seen('Reconnected');
  await rescale(2, 4);
  await watch.seen('Rescaled');
  expect(outline(await watch.stop())).toEqual(['Disconnected', 'Reconnected', 'Rescaled 4 hpa']);
});

test.each([
  ['everything', () => true],
  ['only the watches', ({ searchParams }) => searchParams.has('watch')],
  ['only the metrics', ({ pathname }) => pathname.includes('metrics.k8s.io')],
])('a burst of 403s on %s is part of a gap, and costs nothing after it', async (_, isRefused) => {
  const { cluster, watched, setCount, ...scene } = await steady();
  const watch = await scene.watch();
  await Promise.all(['deployments', 'pods', 'horizontalpodautoscalers'].map(watched));
  let refusals = 0;
  cluster.intercept = (url, response) => isRefused(url) && ++refusals && refuse(response);
  cluster.endWatches();
  await until('some refusals', () => refusals >= 5);
  cluster.intercept = () => false;
  await until(
    'the end of the gap',
    () => watch.events().findLast(({ name }) => name === null)?.type === 'Reconnected',
  );
  await watched('deployments');
  setCount(3, 'kubectl');
  expect(await watch.seen('Rescaled')).toMatchObject([{ by: 'kubectl', duringGap: false }]);
  const events = await watch.stop();
  expect(
    events.filter(
      ({ type, explanation }) => type === 'Notice' || explanation?.missingPermissions.length > 0,
    ),
  ).toEqual([]);
});

test('without permission to watch it polls, until that is granted', async () => {
  const { cluster, watched, setCount, ...scene } = await steady();
  cluster.intercept = ({ searchParams }, response) => searchParams.has('watch') && refuse(response);
  const watch = await scene.watch();
  await watch.seen('Notice');
  setCount(3, 'kubectl');
  expect(await watch.seen('Rescaled')).toMatchObject([{ to: 3, by: 'kubectl' }]);
  cluster.intercept = () => false;
  await watched('deployments');
  expect(outline(await watch.stop())).not.toContain('Disconnected');
});

test('it reads what a single look reads: by namespace where the cluster is refused, and what surrounds a fight', async () => {
  const scaler = object('apps/v1', 'Deployment', 'dns-scaler', {
    spec: {
      template: {
        spec: {
          containers: [
            { name: 'cluster-proportional-autoscaler', args: ['--target=deployment/web'] },
          ],
        },
      },
    },
  });
  const scaling = object('v1', 'Event', 'scaled', {
    involvedObject: { kind: 'Deployment', name: 'web' },
    reason: 'ScalingReplicaSet',
    message: 'Scaled up replica set web-5d8f7c from 1 to 2',
    lastTimestamp: at(Date.now(), 60),
  });
  const recording = tempFile('r.jsonl', '');
  const { cluster, ...scene } = await steady(
    {
      status: { ...statusOf(2, 2, 50), lastScaleTime: scaling.lastTimestamp },
      workloadMetadata: { managedFields: [scaledBy('cluster-proportional-autoscaler')] },
      replicas: 3,
      others: [scaler, scaling],
    },
    ...['-A', '--record', recording],
  );
  cluster.intercept = ({ pathname, searchParams }, response) => {
    const isClusterWide = /v1(beta1)?\/(pods|events|deployments)$/.test(pathname);
    if (isClusterWide || pathname.endsWith('/resourcequotas')) return refuse(response);
    const wantsOtherEvents =
      pathname.endsWith('/events') &&
      searchParams.get('fieldSelector') !== 'reason=ScalingReplicaSet';
    return wantsOtherEvents && !searchParams.has('watch') && response.json({ items: [] });
  };
  const [{ explanation }] = await (await scene.watch()).stop();
  const [look] = JSON.parse(
    await succeed(cluster.plugin('explain', '-A', '-ojson', '--sync-period=500ms')),
  ).items;

  expect(look).toMatchObject({
    missingPermissions: [],
    findings: [{ actor: expect.stringContaining('shop/dns-scaler') }],
  });
  const essentials = ({ metrics, findings, lastChange }) => ({
    metrics: metrics.map(({ current }) => current),
    findings,
    to: lastChange.to,
  });
  expect(essentials(explanation)).toEqual(essentials(look));
  const recorded = linesOf(readFileSync(recording, 'utf8')).map(({ item }) => item?.metadata.name);
  expect(recorded).toEqual(expect.arrayContaining(['scaled', 'resourcequotas']));
});

test('a hung adapter costs only the HPAs that use it', async () => {
  const worker = objectsOf({ name: 'worker', metrics: [external('jobs', 'Value', '10')] });
  const { cluster, rescale, ...scene } = await steady(
    { others: worker.slice(0, 2) },
    '-A',
    '--request-timeout=0',
  );
  cluster.intercept = ({ pathname }) => pathname.endsWith('/jobs');
  const watch = await scene.watch();
  await rescale(2, 4);
  expect(await watch.seen('Rescaled')).toMatchObject([{ name: 'web', predicted: true }]);
  expect(await watch.seen('Notice')).toMatchObject([
    { message: expect.stringContaining('external.metrics.k8s.io has not answered') },
  ]);
  expect(outline(await watch.stop()).sort()).toEqual(['Notice', 'Rescaled 4 hpa']);
  expect(cluster.requests.filter(({ url }) => url.pathname.endsWith('/jobs'))).toHaveLength(1);
});

test('a watch that ends while it waits for an adapter says so', async () => {
  const { cluster } = await steady({ metrics: [external('jobs', 'Value', '10')] });
  cluster.intercept = ({ pathname }) => pathname.endsWith('/jobs');
  expect(await succeed(cluster.plugin('watch', '--for=4s'))).toContain('has not answered');
});

test('an adapter that begins to refuse costs only the HPAs that use it', async () => {
  const worker = objectsOf({ name: 'worker', metrics: [external('jobs', 'Value', '10')] });
  const { cluster, rescale, ...scene } = await steady({ others: worker.slice(0, 2) }, '-A');
  let asked = 0;
  cluster.intercept = ({ pathname }, response) =>
    pathname.endsWith('/jobs') &&
    (++asked > 1 ? refuse(response) : response.json({ items: [{ value: '10' }] }));
  const watch = await scene.watch();
  await until('a refusal', () => asked > 2);
  await rescale(2, 4);
  expect(await watch.seen('Rescaled')).toMatchObject([{ name: 'web', predicted: true }]);
  expect(outline(await watch.stop())).not.toContain('Disconnected');
});

test('a rescale whose status is not seen has no cause, though its count was announced', async () => {
  // 2 pods at 500% want 20, and one step allows 4. So would any other high value.
  const { setCount, watched, ...scene } = await steady({ pods: busy(2, '500m') });
  const watch = await scene.watch();
  expect(watch.events('Decision')[0].explanation.desiredReplicas).toBe(4);
  await watched('deployments');
  setCount(4, 'kube-controller-manager');
  expect(await watch.seen('Rescaled')).toMatchObject([
    { by: 'hpa', basis: 'Unexplained', predicted: false },
  ]);
});

test('the HPAs of a slow adapter are decided when it answers', async () => {
  const { cluster, ...scene } = await steady({ metrics: [external('jobs', 'Value', '10')] });
  cluster.intercept = ({ pathname }, response) =>
    pathname.endsWith('/jobs') &&
    setTimeout(() => response.json({ items: [{ value: '20' }] }), 700);
  // Twice the target on 2 Ready pods.
  expect((await scene.watch()).events('Decision')[0].explanation.desiredReplicas).toBe(4);
});

test.each([
  ['answer 500', (response) => response.json({ message: 'etcd is down' }, 500), 'etcd is down'],
  ['hold a null', (response) => response.json({ items: [null] }), 'must be a list of objects'],
])('a watch whose pods always %s ends with exit 1, and says why', async (_, answer, why) => {
  const { cluster } = await steady();
  cluster.intercept = ({ pathname }, response) =>
    pathname === '/api/v1/namespaces/shop/pods' && answer(response);
  expect(await cluster.plugin('watch', '--for=2s')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(why),
  });
});

test('a name that was only a neighbour of what was recorded is not found', async () => {
  const recording = tempFile('r.jsonl', '');
  const { watch } = await steady(
    { others: objectsOf({ name: 'other' }).slice(0, 2) },
    'web',
    '--record',
    recording,
  );
  await (await watch()).stop();
  for (const command of ['explain', 'describe', 'conflicts', 'watch'])
    expect(await plugin([command, 'other', '-f', recording])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no HPA named "other" in the recording'),
    });
});

test('a window that is a guess is named, although the period is given', async () => {
  const { env } = await fakeCluster(objectsOf({}));
  const { stderr } = await plugin(['watch', '--sync-period=1s', '--for=1s'], { env });
  expect(stderr).toContain('not visible; assuming a scale-down window of 5m.');
});
