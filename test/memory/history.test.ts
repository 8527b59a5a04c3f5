import { expect, test } from 'vitest';
import { ago, explained, statusOf } from '../support/analyse.js';
import { busy } from '../support/objects.js';

const defaults = {};

test('a window that holds the count is inferred, with the whole window as its range', async () => {
  const item = await explained(
    { pods: busy(4, '10m'), status: statusOf(4, 4, 10, 'ScaleDownStabilized') },
    defaults,
  );
  expect(item).toMatchObject({
    reason: 'ScaleDownStabilized',
    recommendedReplicas: 1,
    desiredReplicas: 4,
    certainty: 'Inferred',
  });
  // From now until 5m and one 15s sync have passed.
  expect(item.heldUntil).toMatchObject({ earliest: ago(0), latest: ago(-315) });
});

test('load that fell since the last sync is held for a full window from that sync', async () => {
  const item = await explained({ pods: busy(4, '10m'), status: statusOf(4, 4, 50) }, defaults);
  expect(item).toMatchObject({ desiredReplicas: 4, agreement: { state: 'InputsChanged' } });
  expect(item.heldUntil).toEqual({ earliest: ago(-285), latest: ago(-315), replicas: 1 });
});

test('a scale-up that no history can change is exact', async () => {
  expect(
    await explained({ pods: busy(4, '75m'), status: statusOf(4, 4, 50) }, defaults),
  ).toMatchObject({ desiredReplicas: 6, certainty: 'Exact' });
});

test('a spent rate limit is dated by lastScaleTime when its event is gone', async () => {
  const behavior = { scaleUp: { policies: [{ type: 'Percent', value: 50, periodSeconds: 600 }] } };
  const status = {
    ...statusOf(6, 6, 200, 'ReadyForNewScale', 'ScaleUpLimit'),
    lastScaleTime: ago(100),
  };
  const item = await explained({ pods: busy(6, '200m'), max: 30, behavior, status }, defaults);
  expect(item).toMatchObject({
    reason: 'ScaleUpLimit',
    desiredReplicas: 6,
    agreement: { state: 'Agrees' },
  });
  // 600s after the rescale, give or take its cut second and one sync; then 6 x 1.5.
  expect(item.heldUntil).toEqual({ earliest: ago(-500), latest: ago(-516), replicas: 9 });
});

test('resting at the minimum is not trouble, and wanting more than the maximum is', async () => {
  expect(await explained({ pods: busy(2, '1m'), min: 2 })).toMatchObject({
    reason: 'TooFewReplicas',
    trouble: false,
  });
  expect(await explained({ pods: busy(2, '99m'), max: 2 })).toMatchObject({
    reason: 'TooManyReplicas',
    trouble: true,
  });
});

test('without pod metrics in the files, the status answers and the gap is named', async () => {
  const item = await explained({ pods: [{}, {}, {}, {}], status: statusOf(4, 4, 100) }, defaults);
  expect(item).toMatchObject({
    desiredReplicas: 4,
    certainty: 'Inferred',
    summary: expect.stringContaining('Most likely'),
  });
  expect(item.inferences[0]).toContain('the pod metrics (not in the files)');
});

test('with neither metrics nor a status, the answer is Undetermined and no failure is claimed', async () => {
  expect(await explained({ pods: [{}, {}] })).toMatchObject({
    reason: 'Undetermined',
    desiredReplicas: 2,
    conditions: {},
    findings: [],
  });
});
