import yaml from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { brief, event, found, object } from '../support/findings.js';
import { busy, containerResource, hpaOf, resource, workloadOf } from '../support/objects.js';
import { plugin, tempFile } from '../support/run.js';
import { validated } from '../support/schema.js';

const vpa = (spec, metrics) => ({
  metrics,
  others: [
    object('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', 'v', {
      spec: { targetRef: { kind: 'Deployment', name: 'web' }, ...spec },
    }),
  ],
});
const policies = (...containerPolicies) => ({ resourcePolicy: { containerPolicies } });
const scaledObject = (status) => ({
  others: [
    object('keda.sh/v1alpha1', 'ScaledObject', 'jobs', {
      spec: { scaleTargetRef: { name: 'web' } },
      status,
    }),
  ],
});
const quota = (hard, used, spec) => ({
  others: [object('v1', 'ResourceQuota', 'q', { spec, status: { hard, used } })],
});

const waiting = (...others) => ({
  pods: [
    ...busy(3, '50m'),
    { phase: 'Pending', unschedulable: '0/3 nodes are available: 3 Insufficient cpu.' },
  ],
  others,
});
const said = (component, reason, message) =>
  event('Pod', 'web-d', reason, message, { source: { component } });
const status = (text) =>
  object(
    'v1',
    'ConfigMap',
    'cluster-autoscaler-status',
    { data: { status: text } },
    { namespace: 'kube-system' },
  );
const textStatus = (target) =>
  status(
    `Cluster-autoscaler status at 2026-03-01 03:11:00 +0000 UTC:\nCluster-wide:\n  Health:      Healthy (ready=3)\n\nNodeGroups:\n  Name:        workers\n  Health:      Healthy (ready=3 unready=0 cloudProviderTarget=${target} (minSize=1, maxSize=3))\n  ScaleUp:     NoActivity (ready=3 cloudProviderTarget=3)\n`,
  );
const yamlStatus = (...targets) =>
  status(
    yaml.dump({
      autoscalerStatus: 'Running',
      nodeGroups: targets.map((cloudProviderTarget, n) => ({
        name: `g${n}`,
        health: { cloudProviderTarget, minSize: 0, maxSize: 3 },
      })),
    }),
  );
const pool = (cpu) =>
  object(
    'karpenter.sh/v1',
    'NodePool',
    'default',
    { spec: { limits: { cpu: 16 } }, status: { resources: { cpu } } },
    { namespace: undefined },
  );

const autoscaler = (
  provider,
  spec,
  { image = 'cluster-autoscaler', args = [], others = [] } = {},
) => ({
  others: [
    workloadOf({
      name: 'cluster-autoscaler-default',
      namespace: 'openshift-cluster-api',
      replicas: 1,
      template: {
        spec: {
          containers: [
            {
              name: 'c',
              image,
              args: [
                '--cloud-provider',
                provider,
                ...(spec ? [`--node-group-auto-discovery=${spec}`] : []),
                ...args,
              ],
            },
          ],
        },
      },
    }),
    ...others,
  ],
});
const machineSet = (name, min, max) =>
  object(
    'cluster.k8s.io/v1alpha1',
    'MachineSet',
    name,
    {},
    {
      annotations: min && {
        'sigs.k8s.io/cluster-api-autoscaler-node-group-min-size': min,
        'sigs.k8s.io/cluster-api-autoscaler-node-group-max-size': max,
      },
    },
  );
const UNSCHEDULABLE = /^error PodsUnschedulable .*scheduler: 0\/3 nodes/;

test.each([
  ['an active VPA', vpa({}), /^warning VpaOverlap .*unset.*Limit the VPA to memory/],
  [
    'a VPA in mode Initial',
    vpa({ updatePolicy: { updateMode: 'Initial' } }),
    /^warning VpaOverlap/,
  ],
  [
    'a VPA beside an AverageValue target',
    vpa({}, [resource('cpu', '50m', 'AverageValue')]),
    /^info VpaOverlap/,
  ],
  [
    "a VPA whose container's policy replaces *",
    vpa(
      policies({ containerName: '*', controlledResources: ['memory'] }, { containerName: 'app' }),
    ),
    /^warning VpaOverlap/,
  ],
  ['a VPA in mode Off', vpa({ updatePolicy: { updateMode: 'Off' } })],
  ['a VPA on memory only', vpa(policies({ containerName: '*', controlledResources: ['memory'] }))],
  [
    'a VPA that exempts the measured container',
    vpa(policies({ containerName: 'app', mode: 'Off' }), [containerResource('cpu', 'app', 50)]),
  ],
  [
    'a ScaledObject beside a hand-made HPA',
    scaledObject(),
    /^warning MultipleAutoscalers \[ScaledObject\/jobs\]/,
  ],
  ['a ScaledObject that adopted the HPA', scaledObject({ hpaName: 'web' })],
  [
    'a quota on pods: 4 + (8 - 6)',
    quota({ pods: '8' }, { pods: '6' }),
    /^warning QuotaBlocksScaling .*room for 6 pods.*"pods":"12"/,
  ],
  [
    'a quota that fits the maximum exactly',
    quota({ 'requests.cpu': '1' }, { 'requests.cpu': '400m' }),
  ],
  [
    'a quota of another priority class',
    quota(
      { pods: '1' },
      {},
      {
        scopeSelector: {
          matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }],
        },
      },
    ),
  ],
  ['a quota for jobs with a deadline', quota({ pods: '1' }, {}, { scopes: ['Terminating'] })],
  [
    'a full group in the text status',
    waiting(textStatus(3)),
    UNSCHEDULABLE,
    /^error NodeGroupAtMax \[node group workers\].*3 of at most 3/,
  ],
  ['a group with room', waiting(textStatus(2)), UNSCHEDULABLE],
  [
    'one full group of two in the YAML status',
    waiting(yamlStatus(3, 1)),
    UNSCHEDULABLE,
    /^warning NodeGroupAtMax \[node group g0\]/,
  ],
  [
    "the autoscaler's own word",
    waiting(
      said(
        'cluster-autoscaler',
        'NotTriggerScaleUp',
        "pod didn't trigger scale-up: 1 max node group size reached",
      ),
    ),
    /cluster-autoscaler: pod didn't/,
    /^error NodeGroupAtMax/,
  ],
  [
    'a node that is on its way',
    waiting(
      textStatus(3),
      said('cluster-autoscaler', 'TriggeredScaleUp', 'pod triggered scale-up'),
    ),
    /^info PodsUnschedulable/,
  ],
  ['a full group with no waiting pod', { others: [textStatus(3), pool('16')] }],
  [
    'a full Karpenter pool',
    waiting(pool('16')),
    UNSCHEDULABLE,
    /^error NodeGroupAtMax \[NodePool\/default\].*cpu 16 of a limit of 16/,
  ],
  [
    'a pool in which no instance fits',
    waiting(
      pool('14'),
      said(
        'karpenter',
        'FailedScheduling',
        'all available instance types exceed limits for nodepool "default"',
      ),
    ),
    UNSCHEDULABLE,
    /^error NodeGroupAtMax \[NodePool\/default\]/,
  ],
  [
    'bug 1661106',
    autoscaler('cluster-api', 'asg:tag=groupA', {
      others: [machineSet('a', '1', '6'), machineSet('b'), machineSet('c', '0', '0')],
    }),
    /^warning IgnoredAutoscalerFlag .*has no effect.*scaled: MachineSet shop\/a, 1 to 6.*left out: MachineSet shop\/b: no min.*shop\/c: its maximum is 0/,
  ],
  [
    'an old clusterapi provider',
    autoscaler('clusterapi', 'asg:tag=a', { image: 'cluster-autoscaler:v1.18.2' }),
    /^warning IgnoredAutoscalerFlag/,
  ],
  [
    'a newer one',
    autoscaler('clusterapi', 'asg:tag=a', { image: 'cluster-autoscaler:v1.18.3' }),
    /^error InvalidAutoscalerFlag .*Write it as clusterapi:/,
  ],
  [
    'the wrong form for aws',
    autoscaler('aws', 'mig:namePrefix=a,max=3'),
    /^error InvalidAutoscalerFlag/,
  ],
  [
    'alicloud beside --nodes',
    autoscaler('alicloud', 'x', { args: ['--nodes=1:3:a'] }),
    /^warning IgnoredAutoscalerFlag/,
  ],
  ['the right form for aws', autoscaler('aws', 'asg:tag=k8s.io/cluster-autoscaler/enabled')],
  [
    'no flag at all',
    autoscaler('clusterapi', undefined, { others: [machineSet('a', '1', '6'), machineSet('b')] }),
    /^info NodeGroups .*1 of 2/,
  ],
])('%s', async (_, scenario, ...lines) => {
  expect(brief(await found(scenario))).toEqual(lines.map((line) => expect.stringMatching(line)));
});

describe('manifests', () => {
  const web = { name: 'web', replicas: 3 };
  const manifest = ({ status, ...rest }) => rest;
  const stream = (...objects) =>
    objects.map((each) => `---\n${yaml.dump(each, { skipInvalid: true })}`).join('');
  const check = async (text, ...flags) => {
    const { code, stdout } = await plugin([
      'conflicts',
      '-f',
      tempFile('all.yaml', text),
      '-o',
      'json',
      ...flags,
    ]);
    return { code, ...validated(JSON.parse(stdout)) };
  };

  test('each fault is found, with its line', async () => {
    const job = {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'nightly' },
      spec: { jobTemplate: { spec: { template: { metadata: { labels: { app: 'web' } } } } } },
    };
    const vertical = {
      apiVersion: 'autoscaling.k8s.io/v1',
      kind: 'VerticalPodAutoscaler',
      metadata: { name: 'v' },
      spec: { targetRef: { kind: 'Deployment', name: 'web' } },
    };
    const text = stream(
      manifest(workloadOf({ ...web, namespace: 'shop', template: { requests: null } })),
      hpaOf(web),
      hpaOf({ name: 'zed', targetRef: { name: 'web' } }),
      job,
      vertical,
    );
    const { code, items } = await check(text);
    const lineOf = ({ location }) => text.split('\n')[location.line - 1].trim();
    expect(
      items.filter(({ name }) => name === 'web').map((item) => `${item.code}: ${lineOf(item)}`),
    ).toEqual([
      'ReplicasPinned: replicas: 3',
      'MultipleAutoscalers: kind: HorizontalPodAutoscaler',
      'SelectorOverlap: kind: CronJob',
      'MissingRequests: kind: Deployment',
      'VpaOverlap: kind: VerticalPodAutoscaler',
    ]);
    expect([code, (await check(text, '--fail-on=warning')).code]).toEqual([0, 3]);
  });

  test('a limit stands in for a request, and a dump of live objects pins nothing', async () => {
    const limited = manifest(
      workloadOf({
        name: 'web',
        template: { spec: { containers: [{ name: 'app', resources: { limits: { cpu: 1 } } }] } },
      }),
    );
    delete limited.spec.replicas;
    expect((await check(stream(limited, hpaOf(web)))).items).toEqual([]);
    expect((await check(stream(workloadOf(web), hpaOf(web)))).items).toEqual([]);
  });

  test('a malformed annotation or custom resource costs that check, with a note', async () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{oops' };
    const { items, unchecked } = await check(
      stream(
        workloadOf({ ...web, workloadMetadata: { annotations } }),
        hpaOf(web),
        object('keda.sh/v1alpha1', 'ScaledObject', 'jobs', { spec: [] }, { namespace: undefined }),
      ),
    );
    expect(items).toEqual([]);
    expect(unchecked.map(({ check: name }) => name)).toEqual(
      expect.arrayContaining(['ScaledObject/jobs', 'the last applied manifest, for default/web']),
    );
  });
});
