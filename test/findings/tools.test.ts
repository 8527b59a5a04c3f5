// Dumps shaped like other tools' objects. What each tool does was read in its source: docs/findings.md.
import { describe, expect, test } from 'vitest';
import { findingsFor } from '../../src/lib/findings/index.ts';
import {
  isIdleTemplateOf,
  restingCanary,
} from '../../src/lib/findings/writers/actors/progressive-delivery.ts';
import { snapshotFromDocument, snapshotToDocument } from '../../src/lib/snapshot/snapshot.ts';
import { redactSnapshot } from '../../src/lib/snapshot/redact.ts';
import { trimSnapshot } from '../../src/lib/snapshot/trim.ts';
import { ago, casesOf, explainAll, scenarioSnapshot, snapshotOf } from '../support/analyse.js';
import { brief, event, found, object, scaledBy, wrote } from '../support/findings.js';
import { busy, hpaOf, workloadOf } from '../support/objects.js';
import { listFile } from '../support/run.js';

const read = (name) => snapshotOf(`test/fixtures/tools/${name}.yaml`);
const findingsIn = (snapshot) => casesOf(snapshot).flatMap((each) => findingsFor(each, 'all'));
const exported = (snapshot) =>
  JSON.parse(JSON.stringify(snapshotToDocument(redactSnapshot(trimSnapshot(snapshot)))));
const matching = (lines) => lines.map((line) => expect.stringMatching(line));

const UNSCHEDULABLE = /^error PodsUnschedulable/;
const QUAYS_GOES =
  /^error MultipleAutoscalers .*managed: false.*"replicas":null.*delete hpa\/reg-quay-app$/;
const REPOINTED = /^warning MultipleAutoscalers .*Set this for HPA site .*name: site$/;

test.each([
  ['argo-appset', /^warning ReplicasPinned (?!.*kubectl).*template of ApplicationSet\/all/],
  ['argo-copied-tracking-id', /^warning ReplicasPinned \[some-operator\]/],
  ['argo-legacy-cm'],
  ['argo-mfm-gke', /^error ReplicasOverwritten \[Argo CD.*HPA writes as vpa-recommender/],
  ['argo-replace', /^warning ReplicasPinned \[Argo CD.*Replace=true.* 1 if that has none/],
  ['crq', /^error QuotaBlocksScaling \[ClusterResourceQuota\/for-user\]/],
  ['downscaler-pykube', /^error ReplicasOverwritten \[kube-downscaler\]/],
  ['eks-auto-mode', /^info PodsUnschedulable/],
  ['flagger-at-rest'],
  ['flux-fight', /^error .*"suspend":true.*handover-to-hpa.*in Git.*"suspend":false/],
  ['gke-failed-scale-up', /^error PodsUnschedulable .*GCE quota exceeded.*has not come/],
  ['helm-stale-last-applied'],
  ['karpenter-gpu-zero', /^error PodsUnschedulable .*does not suit/],
  ['karpenter-new-message', UNSCHEDULABLE, /^error NodeGroupAtMax \[NodePool\/default\]/],
  ['quay-managed-plus-own', QUAYS_GOES, QUAYS_GOES],
  ['rollouts-wrong-target-manifests', /^warning .*\[Rollout\/web\].*wrong object.*kind: Rollout/],
  ['spinnaker'],
  ['hpa-wrong-sibling', REPOINTED, REPOINTED],
  // 20Gi for 2 pods, and 10Gi for each of 8 more.
  ['storage-quota', /^error QuotaBlocksScaling \[ResourceQuota\/storage\].*storage":"100Gi"/],
])('%s, and its snapshot', async (name, ...lines) => {
  const snapshot = await read(name);
  expect(brief(findingsIn(snapshot))).toEqual(matching(lines));
  expect(findingsIn(snapshotFromDocument(exported(snapshot)))).toEqual(findingsIn(snapshot));
});

test("Quay's own HPA is taken over before it is patched", async () => {
  const [{ fix }] = explainAll(await read('quay-managed-at-max'));
  expect(fix).toMatch(/patch quayregistry\/reg .*"value":false.*patch hpa\/reg-quay-app/s);
});

test("Flagger's target rests at zero, and its primary does not", async () => {
  const snapshot = await read('flagger-at-rest');
  const expected = [{ canary: 'podinfo', primary: 'podinfo-primary' }, undefined];
  expect(casesOf(snapshot).map(restingCanary)).toEqual(expected);
  expect(casesOf({ ...snapshot, canaries: [] }).map(restingCanary)).toEqual(expected);
});

test("a Rollout's template is idle unless it keeps pods of its own", async () => {
  const { workloads } = await read('rollouts-workloadref');
  const [rollout, template] = ['Rollout', 'Deployment'].map((kind) =>
    workloads.find((each) => each.kind === kind),
  );
  template.spec.replicas = 3;
  expect(isIdleTemplateOf(rollout, template)).toBe(true);
  rollout.spec.workloadRef.scaleDown = 'never';
  expect(isIdleTemplateOf(rollout, template)).toBe(false);
});

const HPA = scaledBy('kube-controller-manager');
const PINNED = { 'kubectl.kubernetes.io/last-applied-configuration': '{"spec":{"replicas":2}}' };
const appliedBy = (annotations, ...writers) => ({
  workloadMetadata: {
    annotations: { ...PINNED, ...annotations },
    managedFields: [...writers.map((writer) => wrote(...writer, false)), HPA],
  },
});

describe('Argo CD', () => {
  const RULE = 'jsonPointers: [/spec/replicas]';
  const RESPECT = { syncOptions: ['RespectIgnoreDifferences=true'] };
  const argo = (syncPolicy, data, { annotations, applicationMetadata } = {}) => ({
    ...appliedBy(
      { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:shop/web', ...annotations },
      ['argocd-controller', 'Update', 900],
    ),
    others: [
      object(
        'argoproj.io/v1alpha1',
        'Application',
        'shop',
        { spec: { syncPolicy } },
        applicationMetadata,
      ),
      object('v1', 'ConfigMap', 'argocd-cm', { data }),
    ],
  });
  const combined = (kind) => ({
    'resource.customizations': JSON.stringify({
      [kind]: { ignoreDifferences: RULE, 'health.lua': 'SECRET' },
    }),
  });

  test.each([
    ['an older rule for all kinds', argo(RESPECT, combined('*/*'))],
    ['an older rule for a whole group', argo(RESPECT, combined('apps/*'))],
    ['an older rule for another kind', argo(RESPECT, combined('apps/StatefulSet')), /^warning/],
    [
      'an older rule that a newer key replaces',
      argo(RESPECT, {
        ...combined('apps/Deployment'),
        'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/metadata]',
      }),
      /^warning/,
    ],
    ['older rules that do not parse', argo(RESPECT, { 'resource.customizations': '[' }), /^info/],
    [
      'Replace=true with a rule that is respected',
      argo({ syncOptions: ['Replace=true', ...RESPECT.syncOptions] }, combined('*/*')),
    ],
    [
      'Replace=true on the workload',
      argo(
        {},
        {},
        {
          annotations: {
            'kubectl.kubernetes.io/last-applied-configuration': '{}',
            'argocd.argoproj.io/sync-options': 'Prune=false, Replace=true',
          },
        },
      ),
      /^warning .*no fix under Replace=true/,
    ],
    [
      'an Application that another one applies',
      argo(
        {},
        {},
        {
          applicationMetadata: {
            annotations: {
              'argocd.argoproj.io/tracking-id': 'root:argoproj.io/Application:shop/shop',
            },
          },
        },
      ),
      /Application\/shop in the Git source of Argo CD Application root.*quick patch/,
    ],
    [
      'an Application that Argo CD only reports on',
      argo(
        {},
        {},
        {
          applicationMetadata: {
            managedFields: [wrote('argocd-application-controller', 'Update', 5)],
          },
        },
      ),
      /syncOptions\. +kubectl -n shop patch application/,
    ],
  ])('%s', async (_, scenario, ...lines) => {
    expect(brief(await found(scenario))).toEqual(matching(lines));
  });

  test('scripts beside the older rules stay out of a snapshot', async () => {
    const text = JSON.stringify(exported(await scenarioSnapshot(argo({}, combined('*/*')))));
    expect(text).toContain(RULE);
    expect(text).not.toContain('SECRET');
  });
});

test.each([
  [
    'Flux has applied since',
    appliedBy(
      {},
      ['kubectl-client-side-apply', 'Update', 900],
      ['kustomize-controller', 'Apply', 60],
    ),
  ],
  [
    'kubectl has applied since Helm',
    appliedBy({}, ['helm', 'Update', 900], ['kubectl-client-side-apply', 'Update', 60]),
    /^warning ReplicasPinned \[kubectl apply\]/,
  ],
  [
    'Spinnaker does not keep the live count',
    appliedBy({ 'moniker.spinnaker.io/application': 'shop' }, [
      'kubectl-client-side-apply',
      'Update',
      60,
    ]),
    /^warning ReplicasPinned \[Spinnaker\].*use-source-capacity: 'true'/,
  ],
])('last-applied has a count, and %s', async (_, scenario, ...lines) => {
  expect(brief(await found(scenario))).toEqual(matching(lines));
});

describe('nodes', () => {
  const pending = (requests) => ({ phase: 'Pending', unschedulable: 'Insufficient cpu', requests });
  const waiting = (others, requests?) => ({
    pods: [...busy(2, '50m'), pending(requests), pending(requests)],
    others,
  });
  const said = (pod, reason, secondsAgo = 5, message = reason) =>
    event('Pod', pod, reason, message, {
      source: { component: 'cluster-autoscaler' },
      lastTimestamp: ago(secondsAgo),
    });
  const gpus = (limit, used) =>
    object('karpenter.sh/v1', 'NodePool', 'gpu', {
      spec: { limits: { 'nvidia.com/gpu': limit } },
      status: { resources: { 'nvidia.com/gpu': used } },
    });
  const FULL = /^error NodeGroupAtMax \[NodePool\/gpu\]/;

  test.each([
    [
      'a failure in the same second',
      waiting([said('web-c', 'FailedScaleUp'), said('web-c', 'TriggeredScaleUp')]),
      UNSCHEDULABLE,
    ],
    [
      'a new try after a failure',
      waiting([said('web-c', 'FailedScaleUp', 60), said('web-c', 'TriggeredScaleUp')]),
      /^info/,
    ],
    [
      'a node for one pod of two',
      waiting([said('web-c', 'NotTriggerScaleUp', 60), said('web-d', 'TriggeredScaleUp')]),
      UNSCHEDULABLE,
    ],
    [
      'a node promised 16 minutes ago',
      waiting([said('web-c', 'TriggeredScaleUp', 960)]),
      /^error .*has not come/,
    ],
    ['GPUs used up, for pods that need none', waiting([gpus(4, 4)]), UNSCHEDULABLE],
    [
      'GPUs used up, for pods that need one',
      waiting([gpus(4, 4)], { cpu: '1', 'nvidia.com/gpu': 1 }),
      UNSCHEDULABLE,
      FULL,
    ],
    [
      'GPUs beyond their limit, which stops the whole pool',
      waiting([gpus(4, 8)]),
      UNSCHEDULABLE,
      FULL,
    ],
    [
      'a pool that is named and was not read',
      waiting([
        said(
          'web-c',
          'FailedScheduling',
          5,
          'node limits have been exhausted for nodepool (NodePool=gpu)',
        ),
      ]),
      UNSCHEDULABLE,
      FULL,
    ],
  ])('%s', async (_, scenario, ...lines) => {
    expect(brief(await found(scenario))).toEqual(matching(lines));
  });
});

describe('quotas', () => {
  const FULL = 'exceeded quota: q, requested: pods=1, used: pods=9, limited: pods=9';
  const refused = (message, name = 'web-7f9c', secondsAgo = 5) =>
    event('ReplicaSet', name, 'FailedCreate', `Error creating: pods "x" is forbidden: ${message}`, {
      lastTimestamp: ago(secondsAgo),
    });
  const lacking = (...others) => ({ replicas: 6, others });
  const quotaFindings = async (scenario) =>
    brief((await found(scenario)).filter(({ code }) => code === 'QuotaBlocksScaling'));
  const total = { hard: { pods: '20' }, used: { pods: '18' } };

  test.each([
    [
      'an event of a ReplicaSet without pods',
      lacking(refused(FULL)),
      /^error .*\[ResourceQuota\/q\]/,
    ],
    [
      'a missing limit',
      lacking(refused('failed quota: q: must specify limits.cpu for: app')),
      /Give every container/,
    ],
    [
      'a quota with no status',
      lacking(refused('status unknown for quota: q, resources: pods')),
      /no usage/,
    ],
    [
      'a priority class that needs a quota',
      lacking(refused('insufficient quota to match these scopes: [{PriorityClass In [high]}]')),
      /Create a ResourceQuota/,
    ],
    ["another Deployment's ReplicaSet", lacking(refused(FULL, 'web-api-7f9c'))],
    ['an old event', lacking(refused(FULL, undefined, 1800))],
    [
      'an event that a later refusal replaced',
      lacking(refused(FULL, undefined, 60), refused('denied by a webhook')),
    ],
    ['an event when no pod is lacking', { others: [refused(FULL)] }],
    [
      'an event from before the quota was raised',
      lacking(
        refused(FULL),
        object('v1', 'ResourceQuota', 'q', {
          status: { hard: { pods: '99' }, used: { pods: '9' } },
        }),
      ),
    ],
    [
      'a ClusterResourceQuota with room for 4 + (20 - 18), that needs 18 + (10 - 4)',
      {
        others: [
          object('quota.openshift.io/v1', 'AppliedClusterResourceQuota', 'q', {
            status: { total },
          }),
        ],
      },
      /^warning .*room for 6 pods.*kubectl patch clusterresourcequota\/q .*"quota":\{"hard":\{"pods":"24"/,
    ],
  ])('%s', async (_, scenario, ...lines) => {
    expect(await quotaFindings(scenario)).toEqual(matching(lines));
  });

  test("a snapshot keeps the target's refusals and ScaledObjects, and no others", async () => {
    const scaledObject = (name) =>
      object('keda.sh/v1alpha1', 'ScaledObject', name, { spec: { scaleTargetRef: { name } } });
    const snapshot = await scenarioSnapshot(
      lacking(
        refused(FULL),
        refused(FULL, 'web-api-7f9c'),
        scaledObject('web'),
        scaledObject('api'),
      ),
    );
    const { events, scaledObjects } = exported({ ...snapshot, selected: ['shop/web'] });
    expect(events.map(({ involvedObject }) => involvedObject.name)).toEqual(['web-7f9c']);
    expect(scaledObjects.map(({ metadata }) => metadata.name)).toEqual(['web']);
  });
});

test.each([
  ['shop', ['RespectIgnoreDifferences=true'], 'info'],
  ['shop', [], 'warning'],
  ['other', ['RespectIgnoreDifferences=true'], 'warning'],
])(
  'a pinned manifest beside an Application for %s with %j is %s',
  async (namespace, syncOptions, severity) => {
    const scenario = { name: 'web', namespace: 'shop', replicas: 3 };
    const rule = { group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] };
    const spec = {
      destination: { namespace },
      ignoreDifferences: [rule],
      syncPolicy: { syncOptions },
    };
    const items = [
      hpaOf(scenario),
      { ...workloadOf(scenario), status: undefined },
      object(
        'argoproj.io/v1alpha1',
        'Application',
        'web',
        { spec },
        { namespace: 'argocd', uid: undefined },
      ),
    ];
    const [subject] = casesOf(await snapshotOf(listFile(items)));
    expect(findingsFor(subject, 'all')).toMatchObject([{ code: 'ReplicasPinned', severity }]);
  },
);
