import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import {
  busy,
  cpu,
  external,
  hpaOf,
  podsMetric,
  resource,
  workloadOf,
} from '../support/objects.js';
import { seeded, times } from '../support/random.js';
import { until } from '../support/run.js';
import { ControlPlane } from './harness/control-plane.js';
import { generate } from './harness/generator.js';
import { ALL_HPAS, firstOutcomes, keyOf, outcomeOf, serve, stage } from './harness/stage.js';

let plane;
beforeAll(async () => {
  plane = await ControlPlane.start();
  await plane.defineScalableKinds();
});
afterEach(async () => {
  await plane.stopController();
  const { items } = await plane.api.get(ALL_HPAS);
  await Promise.all(items.map(({ metadata }) => plane.api.delete(hpaOf(metadata))));
});
afterAll(() => plane?.stop());

const statuses = async () =>
  new Map((await plane.api.get(ALL_HPAS)).items.map((hpa) => [keyOf(hpa.metadata), hpa]));
const reasonOf = async (scenario, type) =>
  (await plane.api.get(hpaOf(scenario))).status?.conditions?.find((each) => each.type === type)
    ?.reason;

test('settled HPAs agree with the running controller, and one that is held says what was checked', async () => {
  const settings = { 'sync-period': '1s' };
  const features = { tolerance: 0.1, containerMetrics: true, sidecars: true };
  await stage(plane, ...times(200, (index) => generate(900_000 + index, features)).flat());
  plane.startController(settings);
  await until('statuses', async () =>
    [...(await statuses()).values()].every(({ status }) => status.conditions),
  );
  await sleep(8000);

  const before = await statuses();
  await sleep(2500);
  const items = await plane.items(['explain', '-A'], settings);
  await sleep(2500);
  const after = await statuses();
  // One that a 15-second policy is still moving in steps has not settled.
  const settled = items.filter(
    (item) =>
      before.get(keyOf(item)).metadata.resourceVersion ===
      after.get(keyOf(item)).metadata.resourceVersion,
  );
  expect(settled.length).toBeGreaterThan(170);
  for (const item of settled) {
    const real = outcomeOf(after.get(keyOf(item)), item.currentReplicas);
    const label = `${keyOf(item)}: ${item.summary} ${item.agreement.message}`;
    // Where the controller reports a hold, a look has the hold from that report, unless events show its cause.
    const isHeld =
      /Stabilized$/.test(real.conditions.AbleToScale) ||
      /Limit$/.test(real.conditions.ScalingLimited);
    expect
      .soft(isHeld ? ['Agrees', 'NotChecked'] : ['Agrees'], label)
      .toContain(item.agreement.state);
    if (isHeld) expect.soft(item.agreement.checked, label).toContain('proposal');
    expect.soft(item.desiredReplicas, keyOf(item)).toBe(real.desiredReplicas);
  }
  // One that never rescaled has no event, so nothing but the status shows its hold.
  const heldFromTheStart = settled.filter((item) => {
    const { status } = after.get(keyOf(item));
    return /Stabilized$/.test(status.conditions[0].reason) && !status.lastScaleTime;
  });
  expect(heldFromTheStart.length).toBeGreaterThan(5);
  for (const item of heldFromTheStart)
    expect.soft(item.agreement.state, keyOf(item)).toBe('NotChecked');
  const held = ['ScaleDownStabilized', 'ScaleUpStabilized', 'ScaleUpLimit', 'ScaleDownLimit'];
  expect(settled.map(({ reason }) => reason)).toEqual(expect.arrayContaining(held));

  // The same statuses cannot be right under a window that was over long ago.
  const underShortWindow = await plane.items(['explain', '-A'], {
    ...settings,
    'downscale-stabilization': '2s',
  });
  const heldByFlag = settled.filter(
    ({ reason, settings }) => reason === 'ScaleDownStabilized' && settings[1].source !== 'hpa',
  );
  expect(heldByFlag.length).toBeGreaterThan(5);
  for (const item of heldByFlag) {
    const { agreement } = underShortWindow.find((other) => keyOf(other) === keyOf(item));
    expect.soft(agreement, keyOf(item)).toMatchObject({
      state: 'Differs',
      message: expect.stringContaining('--downscale-stabilization'),
    });
  }
});

test('a window and a rate limit let go within the time given', async () => {
  const settings = { 'sync-period': '1s', 'downscale-stabilization': '10s' };
  const windowed = { name: 'windowed', namespace: 'held', replicas: 2, pods: busy(2, '100m') };
  const scaleUp = { policies: [{ type: 'Pods', value: 2, periodSeconds: 10 }] };
  const limited = {
    name: 'limited',
    namespace: 'held',
    pods: busy(2, '400m'),
    max: 6,
    behavior: { scaleUp },
  };
  await stage(plane, windowed, limited);
  const moves = [];
  const stop = await plane.api.watch('/apis/apps/v1/namespaces/held/deployments', ({ object }) =>
    moves.push({ name: object.metadata.name, replicas: object.spec.replicas, time: Date.now() }),
  );
  plane.startController(settings);
  await until('both to scale to 4', () => moves.length === 2);
  serve(plane, { ...windowed, pods: busy(2, '20m') });
  await until(
    'the window',
    async () => (await reasonOf(windowed, 'AbleToScale')) === 'ScaleDownStabilized',
  );
  await until(
    'the limit',
    async () => (await reasonOf(limited, 'AbleToScale')) === 'ReadyForNewScale',
  );

  const items = await plane.items(['explain', '-n', 'held', 'windowed', 'limited'], settings);
  expect(items).toMatchObject([
    {
      reason: 'ScaleDownStabilized',
      desiredReplicas: 4,
      certainty: 'Inferred',
      lastChange: { to: 4, cause: 'cpu above target' },
    },
    { reason: 'ScaleUpLimit', desiredReplicas: 4, certainty: 'Inferred' },
  ]);
  await until('both to move on', () => moves.length === 4);
  stop();
  for (const { name, heldUntil, agreement } of items) {
    const move = moves.findLast((each) => each.name === name);
    expect(agreement.checked).toContain('proposal');
    expect(move.replicas).toBe(heldUntil.replicas);
    expect(move.time).toBeGreaterThanOrEqual(Date.parse(heldUntil.earliest));
    expect(move.time).toBeLessThanOrEqual(Date.parse(heldUntil.latest) + 500);
  }
});

test('a wrong setting shows as Differs with its cause, and moved inputs as InputsChanged', async () => {
  const scenario = { name: 'web', namespace: 'differs', pods: busy(4, '60m') };
  await stage(plane, scenario);
  await firstOutcomes(plane, [scenario], { 'sync-period': '1s', tolerance: '0.3' });
  await plane.stopController();
  await sleep(3500);
  const explain = async (settings) =>
    (
      await plane.items(['explain', '-n', 'differs', 'web'], { 'sync-period': '1s', ...settings })
    )[0];

  // 60% of a 50% target is a ratio of 1.2: inside 0.3, outside the default 0.1.
  expect(await explain()).toMatchObject({
    desiredReplicas: 5,
    agreement: { state: 'Differs', message: expect.stringContaining('--tolerance') },
  });
  expect(await explain({ tolerance: '0.3' })).toMatchObject({
    desiredReplicas: 4,
    certainty: 'Exact',
    agreement: { state: 'Agrees' },
  });
  serve(plane, { ...scenario, pods: busy(4, '100m') });
  expect(await explain({ tolerance: '0.3' })).toMatchObject({
    desiredReplicas: 8,
    agreement: { state: 'InputsChanged' },
  });
});

test('the controller moves at a printed threshold, and not one step short of it', async () => {
  const settings = { 'sync-period': '2s', 'downscale-stabilization': '0s' };
  const variants = {
    utilization: {
      metric: (target) => cpu(target),
      pod: (level) => ({ usage: { cpu: `${level}m` } }),
      step: 1,
    },
    memory: {
      metric: (target) => resource('memory', `${target}Mi`, 'AverageValue'),
      pod: (level) => ({ usage: { memory: `${level}Mi` } }),
      step: 0.1,
    },
    pods: {
      metric: (target, name) => podsMetric(name, String(target)),
      pod: (level, name) => ({ custom: { [name]: String(level) } }),
      step: 0.01,
    },
    value: { metric: (target, name) => external(name, 'Value', String(target)), step: 0.01 },
    average: {
      metric: (target, name) => external(name, 'AverageValue', String(target)),
      step: 0.01,
      isTotal: true,
    },
  };
  const shapes = times(60, (seed) => {
    const { int, pick } = seeded(seed);
    return {
      variant: pick(Object.values(variants)),
      ready: int(2, 9),
      target: pick([30, 50, 65, 80]),
      odd: pick([[], [], [{ phase: 'Pending' }], [{}]]),
    };
  });
  const scenarioAt = ({ variant, ready, target, odd }, name, level) => ({
    name,
    namespace: 'thresholds',
    max: 40,
    metrics: [variant.metric(target, name)],
    pods: [...times(ready, () => variant.pod?.(level, name) ?? {}), ...odd],
    values: variant.pod ? {} : { [name]: [{ value: String(level) }] },
  });
  const onTarget = (shape) =>
    shape.target * (shape.variant.isTotal ? shape.ready + shape.odd.length : 1);
  await stage(
    plane,
    ...shapes.map((shape, index) => scenarioAt(shape, `t${index}`, onTarget(shape))),
  );
  const items = await plane.items(['explain', '-n', 'thresholds'], settings);

  const probes = shapes.flatMap((shape, index) => {
    const { metrics, currentReplicas } = items.find(({ name }) => name === `t${index}`);
    return Object.entries(metrics[0].thresholds).flatMap(([way, { text, replicas }]) => {
      const printed = parseFloat(text);
      const short = Number(
        (printed + (way === 'scaleUp' ? -1 : 1) * shape.variant.step).toFixed(2),
      );
      const name = `t${index}-${way.toLowerCase()}`;
      return [
        { ...scenarioAt(shape, `${name}-at`, printed), expected: replicas },
        { ...scenarioAt(shape, `${name}-short`, short), expected: currentReplicas },
      ];
    });
  });
  expect(probes.length).toBeGreaterThan(220);
  await stage(plane, ...probes);
  const real = await firstOutcomes(plane, probes, settings);
  for (const probe of probes) {
    expect.soft(real[keyOf(probe)].desiredReplicas, probe.name).toBe(probe.expected);
    expect(probe.expected !== workloadOf(probe).spec.replicas).toBe(probe.name.endsWith('-at'));
  }
});
