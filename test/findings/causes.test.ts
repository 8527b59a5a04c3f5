import { expect, test } from 'vitest';
import { explained } from '../support/analyse.js';
import { busy, hpaOf, resource } from '../support/objects.js';

const young = (usage, more) => busy(1, usage, { age: 90, readyAfter: 1, ...more });
const sidecar = {
  containers: [
    { name: 'app', requests: { cpu: '1' }, usage: { cpu: '1' } },
    { name: 'envoy', usage: { cpu: '1m' } },
  ],
};
const rival = {
  ...hpaOf({ name: 'other', namespace: 'shop', targetRef: { name: 'web' } }),
  status: { currentReplicas: 2 },
};
const keda = {
  ownerReferences: [{ apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', name: 'jobs' }],
};

test.each([
  [
    'StartupCpuCounted',
    /web-c .* no readiness probe/,
    { pods: [...busy(2, '40m'), ...young('400m')] },
  ],
  [
    'StartupCpuCounted',
    /turns Ready too soon/,
    { pods: [...busy(2, '40m'), ...young('400m', { probe: true })] },
  ],
  [
    'PodsAboveMax',
    /3 asked for, and 1 extra.*surge and 1 terminating/,
    { replicas: 3, max: 3, pods: [...busy(4, '50m'), ...busy(1, '1m', { terminating: true })] },
  ],
  [
    'MissingRequests',
    /Container envoy of web-a has no cpu request.*injected/s,
    { pods: [sidecar] },
  ],
  [
    'MissingRequests',
    /set resources deployment\/web -c app/,
    { pods: busy(1, '1m', { requests: null }), template: { requests: null } },
  ],
  [
    'SelectorOverlap',
    /1 pod of StatefulSet\/db/,
    { replicas: 2, pods: [...busy(2, '50m'), ...busy(1, '50m', { owner: ['StatefulSet', 'db'] })] },
  ],
  [
    'MultipleAutoscalers',
    /HPA other also scales Deployment\/web/,
    { pods: busy(2, '50m'), others: [rival] },
  ],
  [
    'MultipleAutoscalers',
    /triggers of ScaledObject\/jobs.*delete hpa\/other/s,
    { pods: busy(2, '50m'), others: [rival], hpaMetadata: keda },
  ],
])('%s: %s', async (code, text, scenario) => {
  const { findings } = await explained(scenario);
  expect(findings.map((finding) => finding.code)).toEqual([code]);
  expect(`${findings[0].message} ${findings[0].fix}`).toMatch(text);
});

test.each([
  ['a young pod as busy as the old ones', { pods: [...busy(2, '200m'), ...young('220m')] }],
  [
    'a young pod whose cpu the controller leaves out',
    { pods: [...busy(2, '40m'), ...young('400m', { ready: 'False' })] },
  ],
  [
    'finished pods beyond the maximum',
    { replicas: 3, max: 3, pods: [...busy(3, '50m'), { phase: 'Failed' }] },
  ],
  [
    'no request under an AverageValue target',
    { pods: [sidecar], metrics: [resource('cpu', '1', 'AverageValue')] },
  ],
  ["a Rollout's own pods", { kind: 'Rollout', pods: busy(2, '50m') }],
  ["a DeploymentConfig's own pods", { kind: 'DeploymentConfig', pods: busy(2, '50m') }],
  [
    'pods that a custom resource owns through a StatefulSet',
    { kind: 'Widget', pods: busy(2, '50m', { owner: ['StatefulSet', 'x'] }) },
  ],
])('no finding for %s', async (_, scenario) => {
  const { findings, reason } = await explained(scenario);
  expect(reason).not.toBe('Undetermined');
  expect(findings).toEqual([]);
});

test('the remedy for an HPA that KEDA owns changes the ScaledObject', async () => {
  const { fix } = await explained({ pods: busy(2, '100m'), max: 2, hpaMetadata: keda });
  expect(fix).toContain(`patch scaledobject/jobs --type=merge -p '{"spec":{"maxReplicaCount":4}}'`);
});
