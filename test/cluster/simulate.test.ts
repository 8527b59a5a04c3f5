import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  busy,
  containerResource,
  cpu,
  external,
  hpaOf,
  objectMetric,
  podsMetric,
  resource,
} from '../support/objects.js';
import { seeded, times } from '../support/random.js';
import { succeed } from '../support/run.js';
import { expectAsSimulated, PERIOD, runLoops, SETTINGS } from './harness/closed-loop.js';
import { ControlPlane } from './harness/control-plane.js';
import { randomRules } from './harness/generator.js';
import { keyOf, stage } from './harness/stage.js';
import { withoutStall } from './harness/stalls.js';

const STEPS = 20;

let plane;
beforeAll(async () => {
  plane = await ControlPlane.start();
  plane.startController(SETTINGS);
});
afterAll(() => plane?.stop());

function closedLoop(seed, namespace) {
  const random = seeded(seed);
  const { int, pick, chance } = random;
  const name = `s${seed}`;
  const choices = { windows: [0, 0, 3, 5, 9], periods: [1, 3, 5, 7, 11] };
  const [kind, metric] = pick([
    ['cpu', cpu(pick([40, 50, 70]))],
    ['cpu', cpu(pick([40, 50, 70]))],
    ['cpu', resource('cpu', '60m', 'AverageValue')],
    ['memory', resource('memory', 60)],
    [name, external(name, 'AverageValue', '50')],
    [name, external(name, 'Value', '200')],
  ]);
  let level = 0;
  const demand = times(
    STEPS,
    (step) => (level = step === 0 || chance(0.3) ? pick([20, 60, 120, 200, 330, 600]) : level),
  );
  const min = int(1, 2);
  return {
    name,
    namespace,
    min,
    max: int(6, 12),
    pods: busy(int(min, 4), '0'),
    metrics: [metric],
    behavior: chance(0.8)
      ? { scaleUp: randomRules(random, choices), scaleDown: randomRules(random, choices) }
      : undefined,
    startup: pick([0, 1000, 3000, 5000]),
    noHpa: true,
    kind: 'Deployment',
    column: kind,
    demand: demand.map(
      (amount) =>
        ({ cpu: `${amount}m`, memory: `${Math.ceil(amount / 4)}Mi` })[kind] ?? String(amount),
    ),
    syncs: [],
    lag: 0,
    scrapes: [],
  };
}

/** Samples are whole syncs old, and pods have a cpu limit of `limit` millicores, if any. */
function lagged(seed, namespace) {
  const { pick } = seeded(seed + 1000);
  const scenario = closedLoop(seed, namespace);
  if (scenario.column === scenario.name) return lagged(seed + 100, namespace);
  const [lag, limit] = [pick([PERIOD, PERIOD, 2 * PERIOD]), pick([undefined, 100, 100, 150])];
  return { ...scenario, lag, limit, startup: pick([1000, 3000]), podsShowAge: true };
}

/** Ten times the demand on pods whose limit is their request. */
const spikeAtLimit = (seed, namespace, percent) => ({
  ...lagged(seed, namespace),
  min: 2,
  max: 40,
  pods: busy(2, '0'),
  metrics: [cpu(percent)],
  behavior: undefined,
  column: 'cpu',
  demand: times(STEPS, (step) => (step === 0 ? '140m' : '1400m')),
  lag: PERIOD,
  limit: 100,
  startup: 3000,
});

test.each([0, 1, 2])(
  '20 seeded closed loops on the real controller go as simulated (batch %i)',
  async (batch) => {
    const seen = await withoutStall((attempt) =>
      runLoops(
        plane,
        times(20, (index) => closedLoop(batch * 20 + index, `loop-${attempt}`)),
      ),
    );
    expect(await expectAsSimulated(seen)).toBeGreaterThan(40);
  },
);

test('20 closed loops with lagging samples and cpu limits go as simulated', async () => {
  const seen = await withoutStall((attempt) =>
    runLoops(plane, [
      spikeAtLimit(60, `lag-${attempt}`, 70),
      spikeAtLimit(61, `lag-${attempt}`, 150),
      ...times(18, (index) => lagged(62 + index, `lag-${attempt}`)),
    ]),
  );
  const [reachable, unreachable] = seen.scenarios.map((scenario) =>
    seen.kubelet.workloads.get(keyOf(scenario)).moves.map(({ to }) => to),
  );
  expect(reachable).toEqual([3, 5, 8, 12, 18]);
  expect(unreachable).toEqual([]);
  expect(await expectAsSimulated(seen)).toBeGreaterThan(30);
});

test('a candidate is refused exactly when the API server refuses it, and its printed patch applies', async () => {
  const scenario = {
    name: 'web',
    namespace: 'candidates',
    pods: busy(4, '50m'),
    values: { q: [{ value: '1' }] },
  };
  await stage(plane, scenario);
  const target = (fields) => ({
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: fields } }],
  });
  const scaleUp = (fields) => ({ behavior: { scaleUp: fields } });
  const specs = [
    { minReplicas: 11 },
    { minReplicas: 0 },
    { minReplicas: null, maxReplicas: 1 },
    { maxReplicas: 0 },
    { maxReplicas: null },
    { maxReplicas: '5' },
    { metrics: [] },
    { metrics: [{ type: 'Resource' }] },
    { metrics: [{ ...cpu(50), external: external('q', 'Value', '1').external }] },
    { metrics: [external('q', 'Value', '0')] },
    {
      metrics: [
        { type: 'Pods', pods: { metric: { name: 'q' }, target: { type: 'Value', value: '1' } } },
      ],
    },
    target({ type: 'Utilization', averageUtilization: 0 }),
    target({ type: 'Utilization', averageUtilization: 250 }),
    target({ averageUtilization: 50 }),
    target({ type: 'Value', value: '1' }),
    target({ type: 'Utilization', averageUtilization: 50, averageValue: '1' }),
    target({ type: 'AverageValue', averageValue: '1 core' }),
    ...['a/b', 'a%b', '..', ''].map((name) => ({ metrics: [external(name, 'Value', '1')] })),
    { metrics: [podsMetric('a/b', '1')] },
    { metrics: [objectMetric('q', { kind: 'Service', name: 'a/b' }, 'Value', '1')] },
    {
      metrics: [
        objectMetric('q', { apiVersion: 'a/b/c', kind: 'Service', name: 'a' }, 'Value', '1'),
      ],
    },
    { metrics: [containerResource('cpu', 'App', 50)] },
    { metrics: [containerResource('disk', 'app', 50)] },
    { metrics: [containerResource('cpu', 'app', 50)] },
    ...['v1', null, 'apps/v1/x', 'apps/v2'].map((apiVersion) => ({
      scaleTargetRef: { apiVersion },
    })),
    { scaleTargetRef: { apiVersion: 'v1', kind: 'ReplicationController' } },
    { scaleTargetRef: { name: 'a/b' } },
    scaleUp({ stabilizationWindowSeconds: 3600 }),
    scaleUp({ stabilizationWindowSeconds: 3601 }),
    scaleUp({ selectPolicy: 'max' }),
    scaleUp({ policies: [] }),
    scaleUp({ policies: [{ type: 'Pods', value: 1, periodSeconds: 1801 }] }),
    scaleUp({ policies: [{ type: 'Percent', value: 0, periodSeconds: 15 }] }),
  ];
  const verdicts = [];
  for (const spec of specs) {
    const patch = JSON.stringify({ spec });
    const theirs = await plane.kubectl([
      'patch',
      'hpa/web',
      '-n',
      'candidates',
      '--type=merge',
      '--dry-run=server',
      '-p',
      patch,
    ]);
    const ours = await plane.plugin(['simulate', 'web', '-n', 'candidates', '--patch', patch]);
    expect
      .soft(ours.code, `${patch} ${theirs.stderr} ${ours.stderr}`)
      .toBe(theirs.code === 0 ? 0 : 2);
    verdicts.push(theirs.code === 0);
  }
  expect(verdicts.filter(Boolean)).toHaveLength(7);

  // 200m over requests of 100m at 25% is 8 pods.
  const text = await succeed(
    plane.kubectl(['hpa', 'simulate', '-n', 'candidates', '--target', '25', '--max=12']),
  );
  expect(text).toContain('the candidate settles at 8 replicas');
  await succeed(plane.shell(text.slice(text.indexOf('kubectl -n'))));
  expect((await plane.api.get(hpaOf(scenario))).spec).toMatchObject({
    maxReplicas: 12,
    metrics: [cpu(25)],
  });
});
