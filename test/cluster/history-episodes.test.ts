// Each kind of episode, metric and workload, from scrapes that are written out by hand.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { containerResource, cpu, external, podsMetric, resource } from '../support/objects.js';
import { stepsOf } from './harness/past-service.js';
import { MetricStore } from './harness/prometheus.js';
import { minimalProfile } from './harness/scrape-traps.js';
import { scripted, scriptedService } from './harness/scripted.js';

let store;
beforeAll(async () => (store = await MetricStore.prometheus()));
afterAll(() => store.stop());

const episodesOf = ({ episodes }) =>
  episodes.map(
    ({ kind, start, end }) =>
      `${kind} ${Math.round((Date.parse(end) - Date.parse(start)) / 60_000)}m`,
  );
const KEDA = {
  labels: {
    'app.kubernetes.io/managed-by': 'keda-operator',
    'scaledobject.keda.sh/name': 'orders',
  },
};

// Each pod requests 1 cpu and 1Gi in `app`. The level rises from the target to 1.5 times it, on 4 pods.
const METRICS = {
  cpu: [cpu(50), 50],
  memory: [resource('memory', 60), 60],
  'cpu of container app': [containerResource('cpu', 'app', 50), 50],
  requests: [podsMetric('requests', '100'), 100],
  queue: [external('queue', 'AverageValue', '100'), 100],
  lag: [external('lag', 'Value', '100'), 100],
};
const riseBy = (target) => [
  [20, { current: 4, level: target }],
  [0.5, { current: 4, desired: 6, level: 1.5 * target }],
  [20, { current: 6, level: target }],
];

test.each(Object.keys(METRICS))('a rise of %s is told by its reported value', async (name) => {
  const [metric, target] = METRICS[name];
  const history = await scripted(store, { metrics: [metric] }, riseBy(target));
  expect(stepsOf(history)).toEqual(['4>6 hpa AboveTarget']);
  expect(history.rescales[0].summary).toMatch(
    new RegExp(`^${name} read ${1.5 * target}%? against`),
  );
  expect(history.missingSeries).toEqual([]);
});

test.each(['memory', 'cpu of container app'])('%s is worked out from cAdvisor', async (name) => {
  const [metric, target] = METRICS[name];
  const script = riseBy(target).with(1, [1, { current: 4, level: 1.45 * target }]);
  script.splice(2, 0, [0.5, { current: 4, desired: 6, level: 1.45 * target }]);
  const history = await scripted(store, { metrics: [metric] }, script, [minimalProfile]);
  expect(stepsOf(history)).toEqual(['4>6 hpa AboveTarget']);
  expect(history.notes.join(' ')).toContain('worked out from cAdvisor');
});

test.each(['StatefulSet', 'Rollout', 'Widget'])('a %s is followed by its HPA', async (kind) => {
  const history = await scripted(store, { kind }, riseBy(50));
  expect(stepsOf(history)).toEqual(['4>6 hpa AboveTarget']);
});

test("KEDA's values stand in for the status, and its steps to and from zero are its own", async () => {
  const scenario = { metrics: [external('s0-orders', 'AverageValue', '10')], hpaMetadata: KEDA };
  const script = [
    [10, { current: 0, keda: 0 }],
    [10, { current: 1, keda: 9 }],
    [0.5, { current: 1, desired: 3, keda: 28 }],
    [10, { current: 3, keda: 28 }],
    [10, { current: 0, keda: 0 }],
  ];
  const withoutStatus = (all) => all.filter(({ labels }) => !/status_target/.test(labels.__name__));
  const history = await scripted(store, scenario, script, [withoutStatus]);
  expect(stepsOf(history)).toEqual([
    '0>1 keda Undetermined',
    '1>3 hpa AboveTarget',
    '3>0 keda Undetermined',
  ]);
  expect(history.rescales[1].summary).toBe('s0-orders read about 28 against a target of 10');
  expect(history.trouble).toBe(false);
});

test('a custom metric without series leaves its rescale unexplained', async () => {
  const history = await scripted(store, { metrics: [METRICS.queue[0]] }, riseBy(100), [
    minimalProfile,
  ]);
  expect(stepsOf(history)).toEqual(['4>6 hpa Undetermined']);
  expect(history.missingSeries).toContain('kube_horizontalpodautoscaler_status_target_metric');
});

test('without values, a dip that the HPA takes back is another writer’s only if it recurs', async () => {
  const steady = [10, { current: 6, level: 100 }];
  const dip = [[0.5, { current: 3, desired: 6, level: 200 }], steady];
  const writersOf = async (...script) => {
    const scenario = { metrics: [METRICS.queue[0]] };
    const { rescales } = await scripted(store, scenario, script, [minimalProfile]);
    return rescales.map(({ to, by }) => `${to} ${by}`);
  };
  expect(await writersOf(steady, ...dip)).toEqual(['3 unknown', '6 hpa']);
  expect(await writersOf(steady, ...dip, ...dip)).toEqual(['3 other', '6 hpa', '3 other', '6 hpa']);
});

test('a step that the reported value does not lead to is unexplained', async () => {
  const script = riseBy(50).with(1, [0.5, { current: 4, desired: 6, level: 50 }]);
  expect(stepsOf(await scripted(store, {}, script))).toEqual(['4>6 hpa Undetermined']);
});

test('a slow way down is a window, and then a policy', async () => {
  const behavior = { scaleDown: { policies: [{ type: 'Pods', value: 2, periodSeconds: 60 }] } };
  // The work of one pod, shared among all.
  const stepDown = (current) => [
    [0.5, { current, desired: current - 2, level: 50 / current, limited: true }],
    [0.5, { current: current - 2, level: 50 / (current - 2), limited: true }],
  ];
  const script = [
    [10, { current: 11, level: 50 }],
    [5, { current: 11, level: 4 }],
    ...[11, 9, 7, 5].flatMap(stepDown),
    [0.5, { current: 3, desired: 1, level: 16 }],
    [10, { current: 1, level: 50 }],
  ];
  const history = await scripted(store, { behavior, max: 20 }, script);
  expect(history.rescales.map(({ reason }) => reason)).toEqual([
    ...Array(4).fill('ScaleDownLimit'),
    'BelowTarget',
  ]);
  expect(episodesOf(history)).toEqual(['HeldByWindow 5m', 'RateLimited 4m']);
  expect(history.summary).toContain(
    'The way down to 1 took 9m: the 5m window, then 4m under the policy of 2 pods per 1m.',
  );
});

test("a wait that is longer than today's window is not put down to the metrics", async () => {
  // 10% on 20 pods is the work of 4.
  const script = [
    [20, { current: 20, level: 50 }],
    [30, { current: 20, level: 10 }],
    [0.5, { current: 20, desired: 4, level: 10 }],
    [20, { current: 4, level: 50 }],
  ];
  const history = await scripted(store, { max: 30 }, script);
  expect(history.episodes.map(({ kind }) => kind)).toEqual(['HeldByWindow', 'StayedHigh']);
  expect(history.summary).toMatch(
    /The way down to 4 took 30m: the 5m window, then 2[45]m that today's behavior does not explain/,
  );
  expect(history.trouble).toBe(false);
});

test.each([
  ['full', []],
  ['minimal', [minimalProfile]],
])('a count that stays under a high load is trouble, in the %s profile', async (_, traps) => {
  // 200% on 4 pods asks for 16, and one step can double the count.
  const steady = [20, { current: 4, level: 50 }];
  const script = [steady, [60, { current: 4, level: 200 }], steady];
  const scenario = { max: 30, metrics: [METRICS['cpu of container app'][0]] };
  const history = await scripted(store, scenario, script, traps);
  expect(episodesOf(history)).toEqual([expect.stringMatching(/^StayedLow 6[01]m$/)]);
  expect(history.summary).toMatch(/it stayed at 4, unexplained: .* lead to 8\.$/);
  expect(history).toMatchObject({
    trouble: true,
    headline: expect.stringContaining('did not scale up for 1h'),
  });
});

test('a controller that has just started may hold the count for one window', async () => {
  const script = [
    [5, { current: 20, level: 10 }],
    [0.5, { current: 20, desired: 4, level: 10 }],
    [10, { current: 4, level: 50 }],
  ];
  expect((await scripted(store, { max: 30 }, script)).episodes).toEqual([]);
});

test('a level just past the tolerance is no episode, since scrapes cannot be sure of it', async () => {
  expect((await scripted(store, {}, [[60, { current: 4, level: 57 }]])).episodes).toEqual([]);
});

test('a metric that fails is an episode, and not a level of zero', async () => {
  const steady = [10, { current: 4, level: 50 }];
  const history = await scripted(store, {}, [steady, [12, { current: 4, active: false }], steady]);
  expect(episodesOf(history)).toEqual(['MetricFailing 12m']);
  expect(history.summary).toMatch(/For 12m from .*, the controller had no value for cpu/);
});

test('the story says so where the trouble that it tells came again', async () => {
  const steady = [10, { current: 4, level: 50 }];
  const failing = (minutes) => [minutes, { current: 4, active: false }];
  const { summary } = await scripted(store, {}, [steady, failing(5), steady, failing(12), steady]);
  expect(summary).toMatch(
    /For 12m from \S+ \(one of 2 such episodes\), the controller had no value/,
  );
});

test('pods that were not Ready before the climb are part of its cause', async () => {
  const script = [
    [10, { current: 4, level: 25 }],
    [5, { current: 4, ready: 1, level: 54 }],
    // 300% on one pod is 75% on four, so 1.5 times the target.
    [0.5, { current: 4, desired: 6, ready: 1, level: 300 }],
    [5, { current: 6, ready: 1, level: 300 }],
    [10, { current: 6, level: 50 }],
  ];
  const history = await scripted(store, { min: 4 }, script);
  expect(stepsOf(history)).toEqual(['4>6 hpa AboveTarget']);
  expect(episodesOf(history)).toEqual(['PodsNotReady 11m']);
  expect(history.summary).toContain('with only 1 of 4 pods Ready');
});

test('going up and down every few minutes is flapping', async () => {
  const round = [
    [1.5, { current: 2, level: 50 }],
    [0.5, { current: 2, desired: 4, level: 100 }],
    [1.5, { current: 4, level: 50 }],
    [0.5, { current: 4, desired: 2, level: 25 }],
  ];
  const behavior = { scaleDown: { stabilizationWindowSeconds: 0 } };
  const history = await scripted(store, { behavior }, Array(6).fill(round).flat());
  expect(episodesOf(history)).toEqual(['Flapping 22m']);
  expect(history.episodes[0].summary).toContain('changed direction 11 times');
});

test('a writer that undoes each step before the next scrape is a fight, though no count moves', async () => {
  const script = [
    [10, { current: 3, level: 50 }],
    [20, { current: 3, desired: 6, replicas: 3, level: 100 }],
    [10, { current: 3, level: 50 }],
  ];
  const history = await scripted(store, {}, script);
  expect(episodesOf(history)).toEqual(['Overwritten 20m']);
  expect(history).toMatchObject({ podHours: 2, trouble: true });
});

test('a count outside the bounds is another writer’s, and its correction the HPA’s', async () => {
  const script = [
    [10, { current: 4, level: 50 }],
    [0.5, { current: 4, replicas: 15, level: 50 }],
    [0.5, { current: 15, desired: 10 }],
    [4, { current: 10, level: 50 }],
  ];
  expect(stepsOf(await scripted(store, {}, script))).toEqual([
    '4>15 other Undetermined',
    '15>10 hpa AboveMaxReplicas',
  ]);
});

test.each([
  ['full', [], 'Ready 2h54m'],
  ['minimal', [minimalProfile], 'Ready'],
])(
  'explain --at has the pods, and only the ages that the %s profile keeps',
  async (_, traps, state) => {
    // 100% on two pods is 50% on four.
    const script = [[20, { current: 4, ready: 2, level: 100 }]];
    const scenario = { metrics: [METRICS['cpu of container app'][0]] };
    const explained = await (await scriptedService(store, scenario, script, traps)).explain(15);
    expect(explained.summary).toMatch(/^Holding at 4: .* 2 pods .* are Pending/);
    expect(explained.metrics[0].pods.map((pod) => pod.state)).toEqual([
      state,
      state,
      'Pending',
      'Pending',
    ]);
  },
);

test('explain --at does not say that it scaled where the scrapes show that it stayed', async () => {
  const web = await scriptedService(store, {}, [[20, { current: 4, level: 100 }]]);
  expect(await web.explain(15)).toMatchObject({
    summary:
      "Unexplained: it stayed at 4, though the scraped values and today's behavior lead to 8.",
    agreement: { state: 'Differs' },
  });
});

test.each(Object.keys(METRICS))('explain --at redoes a rise of %s', async (name) => {
  const [metric, target] = METRICS[name];
  const web = await scriptedService(store, { metrics: [metric] }, riseBy(target));
  expect(await web.explain(20)).toMatchObject({
    currentReplicas: 4,
    desiredReplicas: 6,
    reason: 'AboveTarget',
    certainty: 'Inferred',
  });
});

test('an HPA that cannot reach its target is in trouble, and its stale value is no reading', async () => {
  const steady = { current: 4, level: 50 };
  const web = await scriptedService(store, {}, [
    [10, steady],
    [20, { ...steady, able: false }],
    [10, steady],
  ]);
  const history = await web.history();
  expect([episodesOf(history), history.trouble]).toEqual([['UnableToScale 20m'], true]);
  expect(await web.explain(20)).toMatchObject({
    summary: 'Stuck: the controller could not read or set the scale of its target.',
    trouble: true,
  });
});

test('explain --at offers no patch for a spec that has changed since', async () => {
  const script = [[20, { current: 6, level: 75, limited: true, spec: { max: 6 } }]];
  const [same, raised] = await Promise.all(
    [6, 30].map(async (max) => (await scriptedService(store, { max }, script)).explain(15)),
  );
  expect(JSON.stringify(same)).toContain('patch hpa/web');
  expect(raised.reason).toBe('TooManyReplicas');
  expect(JSON.stringify(raised)).not.toContain('patch hpa/web');
});

test('where the peak only makes up for another writer, the story starts with that writer', async () => {
  const steady = [10, { current: 8, level: 50 }];
  const round = [
    [0.5, { current: 8, replicas: 4, level: 50 }],
    [0.5, { current: 4, desired: 8, level: 100 }],
    steady,
  ];
  expect((await scripted(store, {}, [steady, ...round, ...round])).summary).toMatch(
    /^For 11m from .*, another writer changed the count 2 times, to 4\. It began at its peak of 8/,
  );
});

test('explain --at tells a metric that fails all the time from the one that works', async () => {
  const script = [[30, { current: 8, level: 25, active: false }]];
  const web = await scriptedService(store, { metrics: [cpu(50), METRICS.queue[0]] }, script);
  const { reason, summary } = await web.explain(20);
  expect([reason, summary]).toEqual([
    'MetricFailed',
    expect.stringContaining('the queue metric fails'),
  ]);
});
