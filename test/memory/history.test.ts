import { expect, test } from 'vitest';
import { ago, explained, NOW, statusOf } from '../support/analyse.js';
import { busy } from '../support/objects.js';

const defaults = {};
/** In seconds from now. A sync may come 0.3s late. */
const range = ({ heldUntil }) =>
  [heldUntil.earliest, heldUntil.latest].map((time) => (Date.parse(time) - NOW) / 1000);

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
  // What holds it is older than the last sync, so at least 15s old: -15 + 300, and then one sync.
  expect(range(item)).toEqual([0, 300.3]);
});

test('load that fell since the last sync is held for a full window from that sync', async () => {
  const item = await explained({ pods: busy(4, '10m'), status: statusOf(4, 4, 50) }, defaults);
  expect(item).toMatchObject({ desiredReplicas: 4, agreement: { state: 'InputsChanged' } });
  // That sync was up to 15.3s before the status was read, which was up to 1s ago.
  expect(range(item)).toEqual([283.7, 315.3]);
  expect(item.heldUntil.replicas).toBe(1);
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
    agreement: { state: 'NotChecked', checked: ['metrics', 'proposal'] },
  });
  // An earlier rescale may leave the period at any time. The last one leaves it 600s after it was made,
  // give or take its cut second and one sync; then 6 x 1.5.
  expect(range(item)).toEqual([0, 516.3]);
  expect(item.heldUntil.replicas).toBe(9);
});
