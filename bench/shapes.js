// Inputs that tempt the code to compare everything with everything. Each takes a size.
import { at, busy, dumpOf, external, hpaOf, workloadOf } from '../test/support/objects.js';
import { times } from '../test/support/random.js';

const NOW = Date.parse('2026-03-01T03:12:00Z');
const NAMESPACE = 'shop';
const PODS = 3;

const status = {
  currentReplicas: PODS,
  desiredReplicas: PODS,
  lastScaleTime: at(NOW, 60),
  currentMetrics: [
    { type: 'Resource', resource: { name: 'cpu', current: { averageUtilization: 50 } } },
  ],
  conditions: [
    { type: 'AbleToScale', status: 'True', reason: 'ReadyForNewScale' },
    { type: 'ScalingActive', status: 'True', reason: 'ValidMetricFound' },
  ],
};

function object(apiVersion, kind, name, fields, namespace = NAMESPACE) {
  return { apiVersion, kind, metadata: { name, namespace, uid: name }, ...fields };
}

/** HPAs in one namespace, each on a Deployment that is on target. `change` alters each scenario. */
function fleet(size, change = () => ({})) {
  return times(size, (n) => {
    const name = `app-${n}`;
    const scenario = { name, pods: busy(PODS, '50m'), status, ...change(name, n) };
    const { items } = dumpOf(scenario, NOW);
    const { spec } = items.find(({ kind }) => kind === 'Deployment');
    spec.selector = scenario.selector ?? spec.selector;
    return items;
  }).flat();
}

const sharing = (pod) => ({
  selects: 'shared',
  pods: busy(PODS, '50m', { labels: { app: 'shared' }, ...pod }),
});

function event(n, kind, reason, message) {
  return object('v1', 'Event', `${kind}.${n}`, {
    involvedObject: { kind, name: 'app-0' },
    reason,
    message,
    lastTimestamp: at(NOW, 60 + n),
  });
}

/** Each size comes twice, which is the sign of a fight. */
const rescale = (n) =>
  event(
    n,
    'HorizontalPodAutoscaler',
    'SuccessfulRescale',
    `New size: ${1 + (n >> 1)}; reason: cpu`,
  );
const scaling = (n) =>
  event(n, 'Deployment', 'ScalingReplicaSet', `Scaled up replica set a from 1 to ${1 + (n >> 1)}`);

const trackedBy = (application, name) => ({
  annotations: {
    'argocd.argoproj.io/tracking-id': `${application}:apps/Deployment:${NAMESPACE}/${name}`,
    'kubectl.kubernetes.io/last-applied-configuration': '{"spec":{"replicas":1}}',
  },
});

function application(name, workloads) {
  const resources = workloads.map((each) => ({
    kind: 'Deployment',
    name: each,
    namespace: NAMESPACE,
  }));
  const fields = { spec: {}, status: { resources } };
  return object('argoproj.io/v1alpha1', 'Application', name, fields, 'argocd');
}

function otherScalers(name) {
  const targetRef = { kind: 'Deployment', name };
  return [
    object('keda.sh/v1alpha1', 'ScaledObject', name, { spec: { scaleTargetRef: targetRef } }),
    object('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', name, { spec: { targetRef } }),
    object('flagger.app/v1beta1', 'Canary', name, { spec: { targetRef } }),
    object('argoproj.io/v1alpha1', 'Rollout', name, { spec: { workloadRef: targetRef } }),
  ];
}

function manifests(size, selects) {
  return times(size, (n) => {
    const scenario = { name: `app-${n}`, namespace: NAMESPACE, selects, replicas: 1 };
    return [hpaOf(scenario), { ...workloadOf(scenario), status: undefined }];
  }).flat();
}

function fullNodeGroups() {
  const nodeGroups = times(30, (n) => ({
    name: `group-${n}`,
    health: { cloudProviderTarget: n === 0 ? 9 : 1, minSize: 1, maxSize: 9 },
  }));
  const data = { status: JSON.stringify({ autoscalerStatus: 'Running', nodeGroups }) };
  return object('v1', 'ConfigMap', 'cluster-autoscaler-status', { data }, 'kube-system');
}

const waitingPod = { phase: 'Pending', unschedulable: '0/9 nodes are available: Insufficient cpu' };

/** `small` is the lesser of the two sizes. The other is ten times that. */
export const SHAPES = {
  labels: { small: 300, objects: (size) => fleet(size) },
  in: { small: 300, objects: (size) => fleet(size, () => ({ setSelector: true })) },
  exists: {
    small: 300,
    objects: (size) =>
      fleet(size, (name) => ({
        selector: { matchExpressions: [{ key: name, operator: 'Exists' }] },
        pods: busy(PODS, '50m', { labels: { [name]: 'yes' } }),
      })),
  },
  overlap: { small: 100, objects: (size) => fleet(size, () => sharing()) },
  'overlap-no-requests': {
    small: 100,
    objects: (size) => fleet(size, () => sharing({ requests: null })),
  },
  'one-target': {
    small: 100,
    objects: (size) => fleet(size, () => ({ targetRef: { name: 'app-0' } })),
  },
  events: { small: 1000, objects: (size) => [...fleet(1), ...times(size, rescale)] },
  'scaling-events': {
    small: 500,
    objects: (size) => [...fleet(1), ...times(size, rescale), ...times(size, scaling)],
  },
  applications: {
    small: 300,
    objects: (size) =>
      fleet(size, (name) => ({
        workloadMetadata: trackedBy(name, name),
        others: [application(name, [name])],
      })),
  },
  'one-application': {
    small: 300,
    objects: (size) => [
      ...fleet(size, (name) => ({ workloadMetadata: trackedBy('all', name) })),
      application(
        'all',
        times(size, (n) => `app-${n}`),
      ),
    ],
  },
  'missing-targets': {
    small: 300,
    objects: (size) =>
      fleet(size, (name) => ({ targetRef: { name: `${name}x` }, pods: [], status: undefined })),
  },
  scalers: {
    small: 300,
    objects: (size) => fleet(size, (name) => ({ others: otherScalers(name) })),
  },
  'full-nodes': {
    small: 300,
    objects: (size) => [
      ...fleet(size, () => ({ pods: [...busy(PODS - 1, '50m'), waitingPod] })),
      fullNodeGroups(),
      object('v1', 'ResourceQuota', 'team', {
        status: { hard: { pods: '9' }, used: { pods: '9' } },
      }),
    ],
  },
  outage: {
    small: 300,
    objects: (size) => fleet(size, (name) => ({ metrics: [external(name, 'AverageValue', '1')] })),
  },
  manifests: { small: 300, filesOnly: true, objects: (size) => manifests(size) },
  'manifests-overlap': {
    small: 100,
    filesOnly: true,
    objects: (size) => manifests(size, 'shared'),
  },
};
