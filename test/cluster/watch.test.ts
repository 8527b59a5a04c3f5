import { copyFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { busy, cpu, external, hpaOf, workloadOf } from '../support/objects.js';
import { seeded, times } from '../support/random.js';
import { plugin, succeed, tempFile, until } from '../support/run.js';
import { ControlPlane } from './harness/control-plane.js';
import { operator } from './harness/fights.js';
import { randomRules } from './harness/generator.js';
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
    /^\w+ 1, .*ScaleUpLimit 4, Rescaled 1>4 hpa, TooManyReplicas 5, Rescaled 4>5 hpa, TooManyReplicas 5, ScaleDownStabilized 5, TooFewReplicas 1, Rescaled 5>1 hpa, TooFewReplicas 1$/,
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
  expect(
    Math.abs(moves[2].time - Date.parse(held.explanation.heldUntil.earliest)),
  ).toBeLessThanOrEqual(PERIOD + JITTER);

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

test.each([0, 1])(
  'every rescale of 100 seeded load sequences over random behavior is predicted (batch %i)',
  async (batch) => {
    const choices = { windows: [0, 0, 3, 5, 7, 11], periods: [1, 3, 5, 9, 13] };
    const scenarios = times(100, (index) => {
      const random = seeded(batch * 100 + index);
      const name = `w${batch}-${index}`;
      const behavior =
        index % 8 === 0
          ? undefined
          : { scaleUp: randomRules(random, choices), scaleDown: randomRules(random, choices) };
      const byQueue = random.chance(0.3);
      const loadAt = (level) =>
        byQueue
          ? { values: { [name]: [{ value: String(level) }] } }
          : { pods: busy(3, `${level}m`) };
      const metrics = [byQueue ? external(name, 'Value', '50') : cpu(50)];
      return {
        name,
        namespace: `load-${batch}-${index % 5}`,
        hpaMetadata: { labels: { batch: `b${batch}` } },
        max: random.int(6, 25),
        pods: busy(3, '50m'),
        ...loadAt(50),
        metrics,
        behavior,
        loadAt,
        random,
      };
    });
    await stage(plane, ...scenarios);
    const kubelet = await new Kubelet(plane, scenarios, { follow: false }).start();
    await Promise.all(scenarios.map(synced));
    const watch = await watching(plane, ['-A', '-l', `batch=b${batch}`], SETTINGS);
    await Promise.all(
      scenarios.map(async (scenario) => {
        const { int, pick } = scenario.random;
        for (const end = Date.now() + 36_000; Date.now() < end;) {
          await sleep(int(1.5 * PERIOD, 5 * PERIOD));
          serve(plane, {
            ...scenario,
            ...scenario.loadAt(pick([5, 20, 35, 50, 70, 100, 160, 240, 400])),
          });
        }
      }),
    );
    await sleep(3 * PERIOD);
    const cutOff = Date.now();
    await sleep(1.5 * PERIOD);
    const events = await watch.stop();
    await kubelet.stop();
    await Promise.all(scenarios.map((scenario) => plane.api.delete(hpaOf(scenario))));

    let total = 0;
    for (const scenario of scenarios) {
      const mine = events.filter(
        ({ name, time }) => name === scenario.name && Date.parse(time) < cutOff + PERIOD,
      );
      const log = `${JSON.stringify(scenario.behavior)}\n${mine.map(({ time, type, message }) => `${time.slice(17)} ${type} ${message}`).join('\n')}`;
      const moves = kubelet.workloads
        .get(keyOf(scenario))
        .moves.filter(({ time }) => time < cutOff);
      const reported = mine.filter(({ type }) => type === 'Rescaled').slice(0, moves.length);
      expect
        .soft(
          reported.map(({ from, to, by, predicted }) => [from, to, by, predicted]),
          log,
        )
        .toEqual(moves.map(({ from, to }) => [from, to, 'hpa', true]));
      for (const { time, from, to } of moves) {
        const foretold = ({ explanation, time: when }) =>
          explanation?.currentReplicas === from &&
          explanation.desiredReplicas === to &&
          Math.abs(Date.parse(when) - time) <= PERIOD + JITTER;
        expect
          .soft(mine.some(foretold), `${from} to ${to} at ${new Date(time).toISOString()} ${log}`)
          .toBe(true);
      }
      expect
        .soft(
          mine.filter(({ type }) => type === 'Unexpected'),
          log,
        )
        .toEqual([]);
      total += moves.length;
    }
    console.log(`${total} rescales`);
    expect(total).toBeGreaterThan(300);
  },
);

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
