// What is not in the series must not become a fact.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { containerResource } from '../support/objects.js';
import { MINUTE } from './harness/filled-days.js';
import { END, stepsOf } from './harness/past-service.js';
import { MetricStore } from './harness/prometheus.js';
import { keeping, minimalProfile } from './harness/scrape-traps.js';
import { scripted } from './harness/scripted.js';

let store;
beforeAll(async () => (store = await MetricStore.prometheus()));
afterAll(() => store.stop());

const ON_APP = { metrics: [containerResource('cpu', 'app', 50)] };
/** Keeps only those samples of some families. */
const thinned = (families, keeps) => (all) =>
  all
    .map((series) => (families.test(series.labels.__name__) ? keeping(series, keeps) : series))
    .filter(({ times }) => times.length > 0);
const steady = (minutes, current) => [minutes, { current, level: 50 }];

test('values and targets that are kept only lately are no failure, and no edit', async () => {
  const script = [
    steady(20, 4),
    [1, { current: 4, level: 72 }],
    [0.5, { current: 4, desired: 6, level: 72 }],
    steady(30, 6),
  ];
  const lately = thinned(/_target_metric$/, (time) => time > END - 10 * MINUTE);
  const history = await scripted(store, ON_APP, script, [lately]);
  expect(stepsOf(history)).toEqual(['4>6 hpa AboveTarget']);
  expect(history.episodes).toEqual([]);
  expect(history.missingSeries).toEqual(['kube_horizontalpodautoscaler_status_target_metric']);
});

test('pods that are all new at the end do not make cAdvisor seem to be scraped seldom', async () => {
  // 10% on 8 pods is the work of 2.
  const script = [
    steady(20, 8),
    [5, { current: 8, level: 10 }],
    [0.5, { current: 8, desired: 2, level: 10 }],
    [20, { current: 2, level: 40 }],
  ];
  const renewed = (all) =>
    all.flatMap((series) => {
      if (!series.labels.__name__.startsWith('container_')) return series;
      const fresh = keeping(series, (time) => time >= END - MINUTE);
      const old = keeping(series, (time) => time < END - 11 * MINUTE);
      return [old, { ...fresh, labels: { ...fresh.labels, id: 'new' } }].filter(
        ({ times }) => times.length > 0,
      );
    });
  const { episodes } = await scripted(store, ON_APP, script, [minimalProfile, renewed]);
  expect(episodes.map(({ kind }) => kind)).toEqual(['HeldByWindow']);
});

test('a hole in the series of pods is not a time without Ready pods', async () => {
  const hole = thinned(
    /^kube_pod_/,
    (time) => time < END - 40 * MINUTE || time > END - 10 * MINUTE,
  );
  expect((await scripted(store, ON_APP, [steady(60, 4)], [minimalProfile, hole])).episodes).toEqual(
    [],
  );
  const script = [steady(20, 4), [10, { current: 4, ready: 0 }], steady(10, 4)];
  expect((await scripted(store, ON_APP, script, [minimalProfile])).summary).toContain(
    'as few as 0 of 4',
  );
});

test('a longer scrape interval for part of the time is no hole', async () => {
  const slower = thinned(/./, (time) => time < END - 60 * MINUTE || time % (2 * MINUTE) === 0);
  const history = await scripted(store, {}, [steady(180, 4)], [slower]);
  expect(history.episodes.filter(({ start }) => Date.parse(start) < END - 3 * MINUTE)).toEqual([]);
  expect(history.podHours).toBeCloseTo(12, 0);
});

test('a limit that today’s behavior does not have is not named', async () => {
  const script = [
    steady(10, 4),
    [0.5, { current: 4, desired: 5, level: 150, limited: true }],
    steady(10, 5),
  ];
  const { rescales } = await scripted(store, { max: 20 }, script);
  expect(rescales[0].summary).toMatch(/asked for 12, but a rate limit allowed 5$/);
});

test('with min equal to max and no values, it is not said to want more', async () => {
  const history = await scripted(
    store,
    { min: 3, max: 3 },
    [[30, { current: 3, limited: true }]],
    [thinned(/^container_/, () => false)],
  );
  expect(history).toMatchObject({ episodes: [], trouble: false });
});

test('the zeros before the first sync are not a count', async () => {
  const history = await scripted(store, { kind: 'Widget' }, [
    [2, { current: 0, replicas: 4 }],
    steady(20, 4),
  ]);
  expect(history).toMatchObject({ rescales: [], trouble: false });
});

test('the counts of today’s workload say nothing of a time when the HPA scaled another', async () => {
  const blue = { spec: { targetRef: { name: 'blue' } }, current: 4, level: 50 };
  const idleGreen = (all) =>
    all.map((series) =>
      series.labels.__name__.startsWith('kube_deployment_') && series.labels.deployment === 'web'
        ? {
            ...series,
            times: [END - 59 * MINUTE, END - 58 * MINUTE, ...series.times],
            values: [0, 0, ...series.values],
          }
        : series,
    );
  const history = await scripted(store, {}, [[30, blue], steady(30, 4)], [idleGreen]);
  expect(history).toMatchObject({ rescales: [], episodes: [], podHours: 4 });
  expect(history.notes.join(' ')).toContain('it scaled Deployment/blue');
});

test.each([
  [
    'an unexplained step',
    [[0.5, { current: 8, desired: 3, level: 50 }]],
    /dropped to 3 .*unexplained/,
  ],
  [
    'a lower maximum',
    [[0.5, { current: 8, desired: 3, spec: { max: 3 } }]],
    /dropped to 3 .*after an edit.*above the maximum of 3/,
  ],
])('%s down did not follow the metrics', async (_, step, story) => {
  const rest = [10, { current: 3, level: 50, spec: step[0][1].spec }];
  expect((await scripted(store, {}, [steady(10, 8), ...step, rest])).summary).toMatch(story);
});

test.each([
  [15, 'before a sync', { current: 4, replicas: 15, level: 50 }, 'other'],
  [7, 'before a sync', { current: 4, replicas: 7, level: 50 }, 'other'],
  [15, 'after one', { current: 15, level: 50 }, 'unknown'],
])('a manual scale to %i seen %s gets no cause from the metric', async (to, _, first, by) => {
  // The new pods are Ready at once, and the status has the old level for one more scrape.
  const script = [
    steady(10, 4),
    [0.5, first],
    [0.5, { current: to, level: 50 }],
    [4, { current: to, level: 200 / to }],
  ];
  const history = await scripted(store, { max: 20 }, script);
  expect(stepsOf(history)).toEqual([`4>${to} ${by} Undetermined`]);
  expect(history.summary).not.toContain('cpu read');
});
