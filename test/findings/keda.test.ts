import { describe, expect, test } from 'vitest';
import { redactEntry } from '../../src/lib/snapshot/redact.ts';
import { ago, explainAll, explained, snapshotOf, statusOf } from '../support/analyse.js';
import { allFixes, kinds, object } from '../support/findings.js';
import { busy, external, hpaOf, workloadOf } from '../support/objects.js';
import { listFile, plugin, succeed, tempFile, unwrapped } from '../support/run.js';
import { validated } from '../support/schema.js';

const fixtureOf = (name) => `test/fixtures/keda/${name}`;
const json = async (...args) => validated(JSON.parse(await succeed(plugin([...args, '-ojson']))));
const snapshotText = (...items) => succeed(plugin(['snapshot', '-f', listFile(...items)]));

const ownedBy = (kind, name) => ({ ownerReferences: [{ apiVersion: 'v1', kind, name }] });
const condition = (type, status, more) => ({ type, status, ...more });
const QUEUE = { type: 'rabbitmq', name: 'orders', metadata: { value: '10' } };

function scaledObject(spec, status, metadata) {
  const whole = { scaleTargetRef: { name: 'web' }, triggers: [QUEUE], ...spec };
  return object('keda.sh/v1alpha1', 'ScaledObject', 'jobs', { spec: whole, status }, metadata);
}

const manifest = (spec, metadata) => scaledObject(spec, undefined, { uid: undefined, ...metadata });

/** KEDA's HPA on `replicas` pods, whose status has this share of the metric for each. */
function underKeda(owner, { replicas = 4, share = '10', name = 's0-rabbitmq-q', ...more } = {}) {
  const current = { metric: { name }, current: { averageValue: share } };
  return {
    pods: busy(replicas, '50m'),
    metrics: [external(name, 'AverageValue', more.threshold ?? '10')],
    hpaMetadata: ownedBy('ScaledObject', 'jobs'),
    status: {
      ...statusOf(replicas, replicas),
      currentMetrics: [{ type: 'External', external: current }],
    },
    others: [owner].flat(),
    ...more,
  };
}

describe('reported incidents', () => {
  test.each([
    ['keda-paused-zero.yaml', 'warning ScalerPaused', /paused at 0 by .*\/paused-replicas/],
    ['keda-paused-two.yaml', 'warning ScalerPaused', /paused at 2 by .*\/paused-replicas/],
    ['keda-paused-no-hpa.yaml', 'warning ScalerPaused', /paused by .*\/paused,/],
    ['keda-paused-scale-out.yaml', 'warning ScalerPaused', /up paused by .*\/paused-scale-out/],
    ['keda-trigger-broken.yaml', 'error ScalerFailing', /reach the broker\), so it will not wake/],
    ['keda-fallback-fight.json', 'error ReplicasOverwritten', /KEDA.* to 3, probably as its fall/],
    ['keda-idle-1.yaml', 'error ReplicasOverwritten', /idleReplicaCount of 1.* minimum of 3/],
    ['keda-no-triggers.yaml', 'error DefaultMetric', /no triggers.* API server's default/],
    ['keda-kafka-cap.yaml', 'warning ScalerCapped', /probably capped .* exactly 5 times/],
  ])('%s is %s, and trouble that no maximum ends', async (file, finding, says) => {
    const [explanation] = explainAll(await snapshotOf(fixtureOf(file)));
    expect(kinds(explanation.findings)).toEqual([finding]);
    expect(explanation.summaryParts.rest.split('To the HPA')[0]).toMatch(says);
    expect(explanation.summary).not.toContain('starts it when');
    expect(explanation.trouble).toBe(true);
    expect(allFixes(explanation)).not.toContain('maxReplica');
  });

  test.each([
    ['keda-min-zero.yaml', /minimum of 1 is KEDA's.* because a trigger is active/],
    ['keda-cooldown.yaml', /only the step to zero.* behavior.scaleDown.stabilizationWindowSeconds/],
  ])('%s is no trouble', async (file, says) => {
    const [{ summary, findings, trouble }] = explainAll(await snapshotOf(fixtureOf(file)));
    expect(summary).toMatch(says);
    expect({ findings, trouble }).toEqual({ findings: [], trouble: false });
  });

  test('a manifest of a ScaledObject is checked as its HPA would be', async () => {
    const file = fixtureOf('scaledobject-manifest.yaml');
    const { code, stdout } = await plugin(['conflicts', '-f', file, '--fail-on=warning', '-ojson']);
    expect([code, ...kinds(JSON.parse(stdout).items)]).toEqual([
      3,
      'warning ReplicasPinned',
      'warning MissingRequests',
    ]);
  });

  test('a simulation changes the modifiers, and says what a minimum does to zero', async () => {
    const file = fixtureOf('keda-composite.yaml');
    const { fix, summary } = await json('simulate', 'so/web', '-f', file, '--min=2', '--target=20');
    // The status has 10 for each of 6 replicas, and 60 / 20 = 3.
    expect(summary).toContain('settles at 3 replicas');
    expect(fix).toMatch(/"minReplicaCount":2.*ends scaling to zero/s);
    expect(fix).toContain('"path":"/spec/advanced/scalingModifiers/target","value":"20"');
  });
});

describe("a patch never lowers a ScaledObject's maximum unasked", () => {
  test('where its HPA is out of date', async () => {
    const scenario = underKeda(scaledObject({ maxReplicaCount: 30 }), { share: '20', max: 4 });
    scenario.status.conditions[2] = condition('ScalingLimited', 'True', {
      reason: 'TooManyReplicas',
    });
    expect((await explained(scenario)).fix).toMatch(/^The ScaledObject already allows 30[^{]*$/);
  });

  test('or pinned by a pause', async () => {
    const file = fixtureOf('keda-paused-two.yaml');
    expect(await succeed(plugin(['simulate', '-f', file, '--max=40']))).toContain(
      'max from 30 to 40',
    );
  });
});

describe("KEDA's own steps", () => {
  const inactive = { conditions: [condition('Active', 'False')] };
  const atZero = (owner) => underKeda(owner, { pods: [], replicas: 0, status: undefined });

  test.each([
    [
      'at zero below an activation threshold',
      atZero(
        scaledObject(
          { triggers: [{ ...QUEUE, metadata: { value: '10', activationValue: '50' } }] },
          inactive,
        ),
      ),
      /no trigger .* is active. It starts it when trigger orders is above 50 \(its activationValue\)/,
    ],
    [
      'at zero under a higher minimum',
      atZero(scaledObject({ minReplicaCount: 2, idleReplicaCount: 0 }, inactive)),
      /idleReplicaCount of 0 overrides the minimum of 2/,
    ],
    [
      'forced to stay active',
      underKeda(
        scaledObject({}, undefined, {
          annotations: { 'autoscaling.keda.sh/force-activation': 'true' },
        }),
        { replicas: 1, share: '0' },
      ),
      /not while the annotation .*force-activation is set/,
    ],
    [
      'within a schedule',
      underKeda(
        scaledObject({ triggers: [{ type: 'cron', metadata: { desiredReplicas: '4' } }] }),
        { name: 's0-cron', threshold: '1', share: '1' },
      ),
      /^Holding at 4: trigger cron is within its schedule/,
    ],
    [
      'failing, short of its fallback',
      underKeda(
        scaledObject(
          { fallback: { failureThreshold: 3, replicas: 2 } },
          { ...inactive, health: { q: { status: 'Failing', numberOfFailures: 1 } } },
        ),
      ),
      /keeps it above zero for its fallback/,
    ],
    [
      'at zero, unread',
      atZero([]),
      /unless ScaledObject\/jobs is paused or failing, which was not/,
    ],
    [
      'cooling down',
      underKeda(scaledObject({ cooldownPeriod: 120 }, { ...inactive, lastActiveTime: ago(45) })),
      /takes it to zero in 1m15s, when its cooldownPeriod of 2m ends/,
    ],
  ])('%s', async (_, scenario, says) => {
    const { summary, findings } = await explained(scenario);
    expect(summary).toMatch(says);
    expect(findings).toEqual([]);
  });

  test.each([
    [{}, 'True', /although a trigger .* is active/],
    [{ minReplicaCount: 2 }, 'False', /although .* does not scale to zero/],
  ])('at zero with %j and Active %s is trouble', async (spec, active, says) => {
    const owner = scaledObject(spec, { conditions: [condition('Active', active)] });
    const { summary, findings, trouble } = await explained(atZero(owner));
    expect([trouble, ...kinds(findings)]).toEqual([true, 'warning ScalerFailing']);
    expect(summary).toMatch(says);
  });

  test("a name that ends in _total is no sign of a counter in a trigger's query", async () => {
    const scenario = underKeda([], { name: 's0-prometheus-hits_total', share: '40', max: 4 });
    scenario.status.conditions[2] = condition('ScalingLimited', 'True', {
      reason: 'TooManyReplicas',
    });
    const { findings, fix } = await explained(scenario);
    // 40 / 10 x 4
    expect({ findings, fix }).toEqual({ findings: [], fix: expect.stringContaining(':16') });
  });

  test('a fallback is named, though the HPA reads its target exactly', async () => {
    const health = { 's0-rabbitmq-q': { status: 'Failing', numberOfFailures: 9 } };
    const owner = scaledObject({ fallback: { failureThreshold: 3, replicas: 4 } }, { health });
    const { summary, findings } = await explained(underKeda(owner));
    expect(kinds(findings)).toEqual(['error ScalerFallback']);
    expect(summary).toMatch(/cannot read trigger orders, so .* fallen back to 4 replicas/);
  });

  test.each([
    // 192000 / 63 = 3047.62, which is inside the tolerance and 64 thresholds.
    ['lagThreshold', '3000', 63, '3047620m', /exactly 64 times .* stops short of 64/],
    ['s0-kafka-orders', '10', 5, '10400m', undefined],
    ['s0-kafka-orders', '1', 5, '1', undefined],
  ])('%s of %s on %i pods at %s', async (name, threshold, replicas, share, says) => {
    const scenario = underKeda([], { name, threshold, replicas, share, max: 64 });
    const { summary, findings } = await explained(scenario);
    expect(kinds(findings)).toEqual(says ? ['warning ScalerCapped'] : []);
    expect(summary).toMatch(says ?? /within the 10% tolerance/);
  });

  test('a window that the author set is not put down to cooldownPeriod', async () => {
    const behavior = { scaleDown: { stabilizationWindowSeconds: 1500 } };
    const advanced = { horizontalPodAutoscalerConfig: { behavior } };
    const scenario = underKeda(scaledObject({ cooldownPeriod: 60, advanced }), {
      share: '2',
      behavior,
    });
    scenario.status.conditions[0].reason = 'ScaleDownStabilized';
    const { reason, summary, fix } = await explained(scenario);
    expect(reason).toBe('ScaleDownStabilized');
    expect(`${summary} ${fix}`).not.toContain('cooldownPeriod');
  });
});

describe('a ScaledObject with no HPA', () => {
  const stored = (name, replicas) => {
    const workload = workloadOf({ name, namespace: 'shop', replicas });
    return { ...workload, metadata: { ...workload.metadata, uid: name } };
  };

  test('gets the HPA that KEDA would make', async () => {
    const triggers = [
      { type: 'memory', metricType: 'AverageValue', metadata: { value: '1Gi' } },
      { type: 'cpu', metadata: { type: 'Utilization', value: '60', containerName: 'app' } },
      { type: 'kafka', metadata: { topic: 'orders' } },
      { type: 'prometheus', name: 'rps', metricType: 'Value', metadata: { threshold: '2.5' } },
    ];
    const { items } = await json('describe', 'so/jobs', '-f', listFile(scaledObject({ triggers })));
    expect(items).toMatchObject([{ name: 'keda-hpa-jobs', minReplicas: 1, maxReplicas: 100 }]);
    expect(items[0].metrics.map((m) => `${m.label}, ${m.targetType} ${m.target.text}`)).toEqual([
      'memory, AverageValue 1Gi',
      'cpu of container app, Utilization 60%',
      'trigger kafka, AverageValue 10',
      'trigger rps, Value 2.5',
    ]);
  });

  test("is simulated on a column and a target that have its trigger's name", async () => {
    const load = tempFile('load.csv', 'time,orders\n0,80\n600,80\n');
    const file = listFile(scaledObject(), stored('web', 4));
    const { items, fix } = await json('simulate', '-f', file, '--load', load, '--target=orders=20');
    // 80 / 10 and 80 / 20
    expect(items.map(({ peakReplicas }) => peakReplicas)).toEqual([8, 4]);
    expect(fix).toContain('"path":"/spec/triggers/0/metadata/value","value":"20"');
  });

  test('is no rival in the decision of a real HPA', async () => {
    const { reason, findings } = await explained({
      pods: busy(2, '100m'),
      others: [scaledObject()],
    });
    expect({ reason, findings }).toEqual({ reason: 'AboveTarget', findings: [] });
  });

  describe('beside an HPA on its target', () => {
    const beside = (owner) => listFile(hpaOf({ name: 'web', namespace: 'shop' }), owner);
    const named = { advanced: { horizontalPodAutoscalerConfig: { name: 'web' } } };

    test.each([
      ['is one finding', manifest(), 1],
      [
        'is waived by either',
        manifest({}, { annotations: { 'kubectl-hpa/ignore': 'MultipleAutoscalers' } }),
        0,
      ],
      ["is a finding under the HPA's name too", manifest(named), 1],
      [
        'may adopt it',
        manifest(named, { annotations: { 'scaledobject.keda.sh/transfer-hpa-ownership': 'true' } }),
        0,
      ],
    ])('%s', async (_, owner, findings) => {
      const { items } = await json('conflicts', '-f', beside(owner));
      expect(kinds(items)).toEqual(Array(findings).fill('warning MultipleAutoscalers'));
    });

    test('does not say that nothing scales it', async () => {
      const owner = scaledObject({}, { conditions: [condition('Ready', 'False')] });
      const [{ summary, findings }] = (await json('explain', 'so/jobs', '-f', beside(owner))).items;
      expect(summary).toContain('only HPA web scales Deployment/web');
      expect(findings[1].fix).toMatch(/^Keep HPA web until/);
    });
  });

  test('is not taken for paused or broken without a sign, in a snapshot either', async () => {
    const file = tempFile('all.json', await snapshotText(scaledObject(), stored('web', 2)));
    expect(unwrapped(await succeed(plugin(['explain', '-f', file])))).toContain(
      'no HPA of this ScaledObject was found',
    );
  });

  test.each([
    [{ minReplicaCount: 5, maxReplicaCount: 3 }, /maxReplicaCount 3 is below the minimum of 5/],
    [{ minReplicaCount: 2, idleReplicaCount: 2 }, /idleReplicaCount 2 is not below/],
    [{ triggers: [{ type: 'cpu', metadata: { value: '60' } }] }, /only cpu or memory triggers/],
    [
      {
        advanced: {
          horizontalPodAutoscalerConfig: {
            behavior: { scaleUp: { stabilizationWindowSeconds: 7200 } },
          },
        },
      },
      /scaleUp.stabilizationWindowSeconds is 7200/,
    ],
  ])('with %j will be refused', async (spec, says) => {
    const { items } = await json('conflicts', '-f', listFile(manifest(spec)));
    expect(items).toMatchObject([{ code: 'ScalerFailing', message: expect.stringMatching(says) }]);
  });

  test.each([
    { minReplicaCount: 0, idleReplicaCount: 0 },
    { minReplicaCount: 0, maxReplicaCount: 1 },
  ])('with the counts %j is sound', async (spec) => {
    expect((await json('conflicts', '-f', listFile(scaledObject(spec)))).items).toEqual([]);
  });

  test.each([
    [{ maxReplicas: 5 }, 'did you mean maxReplicaCount?'],
    [{ minReplicaCount: 'two' }, 'must be a whole number'],
  ])('with %j is an error in a named file', async (spec, says) => {
    const { code, stderr } = await plugin(['conflicts', '-f', listFile(manifest(spec))]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(says)]);
  });

  test('with no triggers, or no threshold, does not pass in silence', async () => {
    const check = (triggers) =>
      json('conflicts', '-f', listFile(manifest({ minReplicaCount: 1, triggers })));
    expect(kinds((await check(undefined)).items)).toEqual(['warning DefaultMetric']);
    const { unchecked } = await check([{ type: 'cpu', metadata: { value: 'sixty' } }]);
    expect(unchecked.map(({ check }) => check).join()).toContain("KEDA's thresholds");
  });

  test('whose target kustomize has not renamed is a warning', async () => {
    const workload = { ...workloadOf({ name: 'prod-web', namespace: 'shop' }), status: undefined };
    const { items } = await json(
      'conflicts',
      '-f',
      listFile(manifest({}, { name: 'prod-jobs' }), workload),
    );
    expect(kinds(items)).toEqual(['warning TargetNotFound']);
    expect(items[0].fix).toContain('nameReference');
  });

  test('that KEDA has never seen points at the operator', async () => {
    const silent = scaledObject({}, undefined, { creationTimestamp: ago(600) });
    const workload = stored('web', 2);
    // A dump's clock is the newest time in it.
    workload.metadata.creationTimestamp = ago(0);
    const { items } = await json('explain', '-f', listFile(silent, workload));
    expect(items).toMatchObject([
      { trouble: true, summary: expect.stringContaining('no status for ScaledObject/jobs in 10m') },
    ]);
  });

  test('with a missing target has that one finding', async () => {
    const message = "ScaledObject doesn't have correct scaleTargetRef specification";
    const owner = scaledObject({}, { conditions: [condition('Ready', 'False', { message })] });
    const { items } = await json('explain', '-f', listFile(owner, stored('wbe', 2)));
    expect(kinds(items[0].findings)).toEqual(['error TargetNotFound']);
  });

  test("is at rest if Flagger has paused it, and in trouble if it is Flagger's primary", async () => {
    const annotations = { 'autoscaling.keda.sh/paused-replicas': '0' };
    const primary = scaledObject({ scaleTargetRef: { name: 'web-primary' } }, undefined, {
      name: 'jobs-primary',
      annotations,
      ...ownedBy('Canary', 'web'),
    });
    const original = scaledObject({}, undefined, { annotations });
    const file = listFile(original, primary, stored('web', 0), stored('web-primary', 0));
    const { items } = await json('explain', '-f', file);
    expect(items.map((item) => [item.scaledObject.name, item.trouble])).toEqual([
      ['jobs-primary', true],
      ['jobs', false],
    ]);
  });
});

test("a snapshot keeps a trigger's numbers, and none of its addresses, queries or credentials", async () => {
  const metadata = {
    threshold: '25',
    activationThreshold: '3',
    serverAddress: 'http://PRIVATE:9090',
    query: 'sum(PRIVATE)',
    password: '987654',
    port: '987654',
    value: 'PRIVATE',
    type: 'PRIVATE',
  };
  const trigger = { type: 'prometheus', metadata, authenticationRef: { name: 'PRIVATE' } };
  const spec = {
    triggers: [trigger],
    advanced: { scalingModifiers: { formula: 'PRIVATE * 2', target: '5' } },
  };
  const message = 'failed to ensure HPA: host=PRIVATE password=PRIVATE';
  const file = listFile(
    scaledObject(
      spec,
      {
        conditions: [
          condition('Ready', 'False', { message }),
          condition('Active', 'False', { message: 'value "PRIVATE"' }),
        ],
      },
      {
        annotations: {
          'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec }),
        },
      },
    ),
  );
  const text = await succeed(plugin(['snapshot', '-f', file]));
  expect(text).not.toMatch(/PRIVATE|987654/);
  expect(text).toContain('failed to ensure HPA: ***');
  const [item] = (await snapshotOf(file)).scaledObjects;
  expect(JSON.stringify(item)).toContain('password=PRIVATE');
  const entry = redactEntry({ op: 'put', collection: 'scaledObjects', item });
  expect(JSON.stringify(entry)).not.toContain('PRIVATE');
  expect(JSON.parse(text).scaledObjects[0].spec.triggers).toEqual([
    { type: 'prometheus', metadata: { threshold: '25', activationThreshold: '3' } },
  ]);
});
