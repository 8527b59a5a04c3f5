import { expect, test } from 'vitest';
import { NOW } from '../support/analyse.js';
import { busy, cpu, dumpOf, external, hpaOf, resource } from '../support/objects.js';
import { plugin, succeed, tempFile } from '../support/run.js';
import { validated } from '../support/schema.js';

const manifest = (scenario) => tempFile('hpa.json', hpaOf({ name: 'web', ...scenario }));
const csv = (...lines) => tempFile('load.csv', lines.join('\n'));
const simulate = async (...args) =>
  validated(JSON.parse(await succeed(plugin(['simulate', ...args, '-o', 'json']))));
const counts = ({ steps }) =>
  steps.map(({ replicas, readyReplicas }) => `${readyReplicas}/${replicas}`).join(' ');
const REQUESTS = '--requests=cpu=100m,memory=100Mi';

test('new pods take their start-up time, and the totals follow from the steps', async () => {
  // 400m at 50% of 100m needs 8 pods. One step allows 4; while 3 are starting the average is 100%, so 8.
  const { items } = await simulate(
    '-f',
    manifest(),
    '--load',
    csv('time,cpu', '0,400m', '75,400m'),
    REQUESTS,
    '--startup=40s',
    '--metrics-lag=0s',
    '--max=6',
  );
  expect(items.map(counts)).toEqual(['1/4 1/8 1/8 4/8 8/8 8/8', '1/4 1/6 1/6 4/6 6/6 6/6']);
  expect(items[0]).toMatchObject({
    variant: 'current',
    rescales: 2,
    peakReplicas: 8,
    secondsAboveTarget: 60,
    podHours: Number(((4 * 15 + 8 * 60) / 3600).toFixed(6)),
  });
  expect(items[1]).toMatchObject({ variant: 'candidate', maxReplicas: 6, secondsAboveTarget: 75 });
});

test('memory does not fall when pods are added, so it runs to the maximum', async () => {
  const { items, assumptions } = await simulate(
    '-f',
    manifest({ metrics: [resource('memory', 50)] }),
    '--load',
    csv('time,memory', '0,100Mi', '600,100Mi'),
    REQUESTS,
  );
  expect(items[0].steps.at(-1)).toMatchObject({ replicas: 10, reason: 'TooManyReplicas' });
  expect(assumptions.join()).toContain('does not fall when pods are added');
});

test("with no load, today's demand is held, with the start-up time of today's pods", async () => {
  const dump = tempFile('dump.json', dumpOf({ pods: busy(6, '20m', { readyAfter: 42 }) }, NOW));
  const { summary, assumptions } = await simulate(
    '-f',
    dump,
    '--patch',
    'spec:\n  behavior: {scaleDown: {stabilizationWindowSeconds: 60}}',
  );
  // 120m at 50% of 100m is 2.4 pods.
  expect(summary).toBe(
    "With today's demand held steady, the candidate settles at 3 replicas after 1m, while the current spec settles at 3 replicas after 5m.",
  );
  expect(assumptions[1]).toBe('New pods are Ready after 42s (measured on 6 pods).');
});

test('a recording is a load, and can supply the HPA too', async () => {
  const story = 'test/fixtures/story.jsonl';
  const { items } = await simulate('-f', story, '--load', story, '--max', '8');
  expect(items.map(({ peakReplicas }) => peakReplicas)).toEqual([5, 8]);
  expect(items[0].steps[0].replicas).toBe(1);
});

test('--with takes a whole manifest of any version', async () => {
  const v1 = tempFile('v1.json', {
    ...hpaOf({ name: 'web' }),
    apiVersion: 'autoscaling/v1',
    spec: {
      scaleTargetRef: hpaOf({ name: 'web' }).spec.scaleTargetRef,
      maxReplicas: 9,
      targetCPUUtilizationPercentage: 100,
    },
  });
  const { items, fix } = await simulate(
    '-f',
    manifest(),
    '--with',
    v1,
    '--load',
    csv('time,cpu', '0,0.4', '600,0.4'),
    REQUESTS,
  );
  expect(items.map(({ finalReplicas }) => finalReplicas)).toEqual([8, 4]);
  expect(fix).toContain(`apply -f ${v1}`);
});

test('for an HPA that KEDA owns, the change is to the ScaledObject', async () => {
  const owned = manifest({
    metrics: [external('queue', 'AverageValue', '5')],
    hpaMetadata: { ownerReferences: [{ kind: 'ScaledObject', name: 'jobs' }] },
  });
  const { fix } = await simulate(
    '-f',
    owned,
    '--load',
    csv('time,queue', '0,9', '60,9'),
    '--min=2',
    '--target=queue=3',
  );
  expect(fix).toMatch(/patch scaledobject\/jobs .*"minReplicaCount":2.*edit scaledobject\/jobs/s);
});

test.each([
  [[REQUESTS, '--min=20'], 2, /spec\.minReplicas is 20, above maxReplicas/],
  [[REQUESTS, '--patch={"maxReplicas":5}'], 2, /a patch starts with "spec"/],
  [[REQUESTS, '--patch={"spec":{"behaviour":{}}}'], 2, /spec\.behaviour is not a field/],
  [[REQUESTS, '--target=70'], 2, /does not name one of this HPA's metrics: cpu and memory/],
  [[REQUESTS, '--target=cpu=700m'], 2, /a whole percentage/],
  [[], 2, /--requests cpu=100m/],
  [[REQUESTS, '--load', csv('time,cpu', '0,1', '60,1')], 1, /nothing for memory/],
  [
    [REQUESTS, '--load', csv('time,cpu,memory', '0,1,1', '1767225600,1,1')],
    1,
    /limit of 2000000 syncs/,
  ],
  [[REQUESTS, '--load='], 1, /no reading of cpu to hold steady/],
])('%j is refused', async (args, code, message) => {
  const base = [
    'simulate',
    '-f',
    manifest({ metrics: [cpu(50), resource('memory', 50)] }),
    '--load',
    csv('time,cpu,memory', '0,1,1', '60,1,1'),
  ];
  expect(await plugin([...base, ...args])).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('the samples of deleted pods are not demand', async () => {
  const dump = tempFile(
    'dump.json',
    dumpOf({ replicas: 1, pods: [...busy(1, '50m'), ...busy(3, '50m', { unlisted: true })] }, NOW),
  );
  expect((await simulate('-f', dump)).summary).toContain('stays at 1 replica');
});

test('demand in the wrong unit is pointed out', async () => {
  const { stderr } = await plugin([
    'simulate',
    '-f',
    manifest(),
    '--load',
    csv('time,cpu', '0,1500', '60,1500'),
    REQUESTS,
  ]);
  expect(stderr).toContain('Check the units: cpu peaks at 1500000m');
});
