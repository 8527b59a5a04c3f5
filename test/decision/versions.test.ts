// Rules of versions for which there is no controller to run, with the arithmetic shown.
import { expect, test } from 'vitest';
import { decide } from '../../src/lib/decision/decide.ts';
import { NO_HISTORY } from '../../src/lib/decision/history.ts';
import { decisionInput } from '../../src/lib/decision/input.ts';
import { casesOf, explainAll, explained, NOW, scenarioSnapshot } from '../support/analyse.js';
import { busy, containerResource, external } from '../support/objects.js';

const on = (kubernetesVersion, featureGates) => ({
  kubernetesVersion,
  featureGates,
  downscaleStabilization: 0,
});

async function withTotal(scenario, total, overrides) {
  const [subject] = casesOf(await scenarioSnapshot(scenario), overrides);
  const input = {
    ...decisionInput(subject, subject.settings),
    readings: [{ kind: 'values', values: [total * 1000n] }],
  };
  return decide(input, subject.settings, NO_HISTORY, NOW);
}

test('55% against 50% is outside the tolerance before 1.33, and inside from then on', async () => {
  // In float64, 1.1 - 1 > 0.1 but 1.1 <= 1 + 0.1.
  const scenario = { pods: busy(10, '55m'), max: 20 };
  expect((await explained(scenario, on(32))).desiredReplicas).toBe(11);
  expect((await explained(scenario, on(33))).desiredReplicas).toBe(10);
});

test('from 1.35 a pod without the named container fails the metric', async () => {
  const other = { containers: [{ name: 'other', requests: { cpu: '1' }, usage: { cpu: '1' } }] };
  const scenario = {
    pods: [...busy(1, '200m'), other],
    metrics: [containerResource('cpu', 'app', 50)],
  };
  // Before, that pod is missing with a request of 0: 200m / 100m is ratio 4, times 2 pods, limited to 4.
  expect(await explained(scenario, on(34))).toMatchObject({
    recommendedReplicas: 8,
    desiredReplicas: 4,
  });
  expect(await explained(scenario, on(35))).toMatchObject({
    reason: 'MetricFailed',
    desiredReplicas: 2,
  });
});

test('from 1.35 a Value target that overflows int32 saturates instead of dropping to the minimum', async () => {
  const scenario = { pods: busy(4, '1m'), metrics: [external('queue', 'Value', '1')] };
  expect(await withTotal(scenario, 10n ** 12n, on(34))).toMatchObject({
    desired: 1,
    reason: 'TooFewReplicas',
  });
  expect(await withTotal(scenario, 10n ** 12n, on(35))).toMatchObject({
    desired: 8,
    reason: 'ScaleUpLimit',
  });
});

test('from 1.36 only a target that the HPA itself parked is woken', async () => {
  const scenario = { replicas: 0, min: 0, metrics: [external('queue', 'Value', '10')] };
  const parked = {
    ...scenario,
    status: { conditions: [{ type: 'ScaledToZero', status: 'True' }] },
  };
  expect((await withTotal(scenario, 25n, on(35))).desired).toBe(3);
  expect((await withTotal(scenario, 25n, on(37))).reason).toBe('ScalingDisabled');
  expect((await withTotal(parked, 25n, on(37))).desired).toBe(3);
  expect((await withTotal(parked, 25n, on(36, { HPAScaleToZero: false }))).reason).toBe(
    'ScalingDisabled',
  );
});

test('1.38 leaves overhead out of pod-level requests', async () => {
  const scenario = {
    pods: busy(2, '200m', { podRequests: { cpu: '200m' }, spec: { overhead: { cpu: '200m' } } }),
  };
  expect((await explained(scenario, on(37))).metrics[0].current.text).toBe('50%');
  expect((await explained(scenario, on(38))).metrics[0].current.text).toBe('100%');
});

test.each([
  ['v1.21.4', /older.*rules of 1\.23/],
  ['v1.41.0-eks-1234', /newer.*rules of 1\.38/],
  ['v1.33.5-gke.1080000', /GKE runs its own HPA controller/],
])('%s gets the nearest rules, and says so', async (serverVersion, line) => {
  const [item] = explainAll({
    ...(await scenarioSnapshot({ pods: busy(2, '100m') })),
    cluster: { serverVersion },
  });
  expect(item).toMatchObject({
    desiredReplicas: 4,
    certainty: 'Inferred',
    inferences: [expect.stringMatching(line)],
  });
});

test('from 1.36 a parked target whose minimum was raised goes to that minimum, past its policies', async () => {
  const parked = {
    replicas: 0,
    min: 3,
    metrics: [external('queue', 'Value', '10')],
    status: { conditions: [{ type: 'ScaledToZero', status: 'True' }] },
  };
  const limitOf = async (scenario, total) => {
    const { desired, conditions } = await withTotal(scenario, total, on(37));
    return [desired, conditions.ScalingLimited];
  };
  expect(await limitOf(parked, 0n)).toEqual([3, 'TooFewReplicas']);
  // With behavior the minimum is applied after the condition; 100% more than 0 pods is 0.
  const behavior = { scaleUp: { policies: [{ type: 'Percent', value: 100, periodSeconds: 15 }] } };
  expect(await limitOf({ ...parked, behavior }, 0n)).toEqual([3, 'DesiredWithinRange']);
  expect(await limitOf({ ...parked, behavior }, 20n)).toEqual([3, 'ScaleUpLimit']);
});
