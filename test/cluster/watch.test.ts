import { copyFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { busy, cpu, hpaOf, workloadOf } from '../support/objects.js';

import { plugin, succeed, tempFile, until } from '../support/run.js';
import { ControlPlane } from './harness/control-plane.js';
import { operator } from './harness/fights.js';

import { Kubelet } from './harness/kubelet.js';
import { keyOf, serve, stage } from './harness/stage.js';
import { eventsIn, watching } from './harness/watching.js';

const PERIOD = 2000;
const SETTINGS = { 'sync-period': '2s', 'downscale-stabilization': '8s' };
/** Scheduling delay on a small machine that runs the whole control plane too. */
const JITTER = 500;

let plane;
beforeAll(async () => {
  plane = await ControlPlane.start();
  await plane.defineScalableKinds();
  plane.startController(SETTINGS);
});
afterAll(() => plane?.stop());

const synced = (scenario) =>
  until('a status', async () => (await plane.api.get(hpaOf(scenario))).status.conditions);

test('bug 1578422 reads as a story, and its replay equals the live run', async () => {
  const scenario = {
    name: 'php-apache',
    namespace: 'story',
    pods: busy(1, '0m'),
    metrics: [cpu(80)],
    max: 5,
  };
  await stage(plane, scenario);
  const kubelet = await new Kubelet(plane, [scenario]).start();
  let load = 0;
  plane.adapter.onRequest = () => kubelet.measure(scenario, { cpu: `${load}m` });
  await synced(scenario);
  const recording = tempFile('story.jsonl', '');
  const watch = await watching(
    plane,
    [scenario.name, '-n', 'story', '--record', recording],
    SETTINGS,
  );
  const rescaledTo = (count) => watch.seen('Rescaled', 1, ({ to }) => to === count);
  for (load of [59, 546, 1230, 697, 376, 299, 97, 0])
    await (load === 546 ? rescaledTo(4) : sleep(1.5 * PERIOD));
  await rescaledTo(1);
  await sleep(2 * PERIOD);
  const events = await watch.stop();
  await kubelet.stop();
  plane.adapter.onRequest = undefined;

  const story = events.map(({ type, explanation, from, to, by }) =>
    type === 'Decision'
      ? `${explanation.reason} ${explanation.desiredReplicas}`
      : `${type} ${from}>${to} ${by}`,
  );
  expect(story.join(', ')).toMatch(
    /^\w+ 1, .*ScaleUpLimit 4, Rescaled 1>4 hpa, TooManyReplicas 5, Rescaled 4>5 hpa, TooManyReplicas 5, (ScaleDownStabilized 5, )+TooFewReplicas 1, Rescaled 5>1 hpa, TooFewReplicas 1$/,
  );
  expect(events[0].message).toContain('Resting at the minimum');
  expect(events.filter(({ type }) => type !== 'Decision' && type !== 'Rescaled')).toEqual([]);
  const { moves } = kubelet.workloads.get(keyOf(scenario));
  expect(moves.map(({ to }) => to)).toEqual([4, 5, 1]);
  const held = events.find(({ explanation }) => explanation?.heldUntil?.replicas === 1);
  expect(held.message).toMatch(
    /scale-down window.* Next: down to 1 in \d+s, unless cpu passes 64%\.$/,
  );
  expect(held.explanation.certainty).toBe('Exact');
  const [earliest, latest] = ['earliest', 'latest'].map((end) =>
    Date.parse(held.explanation.heldUntil[end]),
  );
  expect(moves[2].time).toBeGreaterThanOrEqual(earliest);
  expect(moves[2].time).toBeLessThanOrEqual(latest + JITTER);
  expect(latest - earliest).toBeLessThanOrEqual(PERIOD + 1000);

  expect(eventsIn(await succeed(plugin(['watch', '-f', recording, '-o', 'json'])))).toEqual(events);
  const at = events.find(({ to }) => to === 4).time.replace(/\.\d+Z/, 'Z');
  const [then] = JSON.parse(
    await succeed(plugin(['explain', 'php-apache', '-f', recording, '--at', at, '-o', 'json'])),
  ).items;
  expect(then).toMatchObject({
    reason: 'ScaleUpLimit',
    currentReplicas: 1,
    recommendedReplicas: 7,
    desiredReplicas: 4,
  });
  if (process.env.KUBECTL_HPA_RECORD) copyFileSync(recording, 'test/fixtures/story.jsonl');
});

test('the Quay fight is named within two rounds, and a write undone at once is still seen', async () => {
  const scenario = { name: 'reg-quay-app', namespace: 'quay', min: 4, pods: busy(4, '50m') };
  await stage(plane, scenario);
  await synced(scenario);
  const watch = await watching(plane, ['deploy/reg-quay-app', '-n', 'quay'], SETTINGS);
  await plane.api.patch(
    workloadOf(scenario),
    { spec: { replicas: 9 } },
    '?fieldManager=kubectl-edit',
  );
  await plane.api.patch(
    workloadOf(scenario),
    { spec: { replicas: 4 } },
    '?fieldManager=kubectl-edit',
  );
  expect(await watch.seen('Rescaled', 2)).toMatchObject([
    { from: 4, to: 9, by: 'kubectl-edit' },
    { from: 9, to: 4, by: 'kubectl-edit' },
  ]);
  expect(watch.events('Finding')).toEqual([]);

  const loop = operator(plane, scenario, 'quay-operator', () => 2, 2 * PERIOD);
  const [{ finding }] = await watch.seen('Finding');
  expect(loop.rounds).toBeLessThanOrEqual(2);
  await loop.stop();
  expect(finding).toMatchObject({ code: 'ReplicasOverwritten', actor: 'quay-operator' });
  expect((await watch.stop()).filter(({ type }) => type === 'Rescaled').slice(2, 4)).toMatchObject([
    { to: 2, by: 'quay-operator' },
    { to: 4, by: 'hpa' },
  ]);
});

test('it follows a custom kind, an edited spec, flapping, and an HPA that is created again', async () => {
  const behavior = { scaleDown: { stabilizationWindowSeconds: 0 } };
  const scenario = {
    name: 'web',
    namespace: 'edits',
    kind: 'Widget',
    pods: busy(2, '50m'),
    behavior,
  };
  await stage(plane, scenario);
  await synced(scenario);
  const watch = await watching(plane, ['-n', 'edits'], SETTINGS);
  for (const [round, percent] of [25, 100, 25, 100].entries()) {
    await plane.api.patch(hpaOf(scenario), { spec: { metrics: [cpu(percent)] } });
    await watch.seen('Rescaled', round + 1);
  }
  await plane.api.delete(hpaOf(scenario));
  await watch.seen('Deleted');
  await plane.api.create(hpaOf({ ...scenario, min: 3 }));
  await watch.seen('Rescaled', 5);
  const events = (await watch.stop()).filter(({ type }) => type !== 'Decision');
  expect(events[0].message).toBe('Changed metrics from cpu 50% to cpu 25%.');
  expect(
    events.map(({ type, to, by, predicted }) => (to ? `${to} ${by} ${predicted}` : type)).join(),
  ).toBe(
    'SpecChanged,4 hpa true,SpecChanged,1 hpa true,SpecChanged,4 hpa true,SpecChanged,1 hpa true,Flapping,Deleted,Created,3 hpa true',
  );
});

test('it says so when the controller does something else', async () => {
  const scenario = { name: 'web', namespace: 'surprise', pods: busy(2, '50m') };
  await stage(plane, scenario);
  await synced(scenario);
  const watch = await watching(plane, ['web', '-n', 'surprise'], { ...SETTINGS, tolerance: '5' });
  serve(plane, { ...scenario, pods: busy(2, '100m') });
  expect(await watch.seen('Unexpected')).toMatchObject([
    { message: expect.stringContaining('set 4, where our decision was 2') },
  ]);
  await watch.stop();
});

test('in a pipe it prints one line a change, and --for ends it', async () => {
  const lines = (
    await succeed(plane.kubectl(['hpa', 'watch', '-n', 'story', '--for=5s', '--sync-period=1s']))
  )
    .trimEnd()
    .split('\n');
  expect(lines).toEqual([
    expect.stringMatching(/^\d{4}-\S+Z Decision +story\/php-apache Holding at 1: /),
  ]);
});

test('a controller that runs under another name is credited with its rescales, and is not its own rival', async () => {
  await plane.stopController();
  plane.startController(SETTINGS, [], {}, 'my-distro');
  const scenario = { name: 'web', namespace: 'renamed', pods: busy(2, '50m') };
  await stage(plane, scenario);
  await synced(scenario);
  const watch = await watching(plane, ['web', '-n', 'renamed'], SETTINGS);
  serve(plane, { ...scenario, pods: busy(2, '100m') });
  await watch.seen('Rescaled');
  // One change by hand, which the HPA undoes, is no fight.
  await succeed(plane.kubectl(['scale', '-n', 'renamed', 'deploy/web', '--replicas=3']));
  const rescales = await watch.seen('Rescaled', 3);
  await watch.stop();
  const { managedFields } = (await plane.api.get(workloadOf(scenario))).metadata;
  expect(managedFields.find(({ subresource }) => subresource === 'scale').manager).toBe(
    'my-distro',
  );
  expect(rescales.map(({ to, by }) => `${to} ${by}`)).toEqual(['4 hpa', '3 kubectl', '4 hpa']);
  expect(await plane.items(['conflicts', '-n', 'renamed', '--fail-on=never'], SETTINGS)).toEqual(
    [],
  );
});
