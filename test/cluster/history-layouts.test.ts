// One store with series both with and without exported_namespace.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { succeed } from '../support/run.js';
import { MINUTE, steps } from './harness/filled-days.js';
import { END, pastService, stepsOf } from './harness/past-service.js';
import { MetricStore } from './harness/prometheus.js';
import * as trap from './harness/scrape-traps.js';

let store;
beforeAll(async () => (store = await MetricStore.prometheus()));
afterAll(() => store.stop());

const cores = steps([
  [30, 0.9],
  [30, 1.9],
  [30, 0.9],
]);
const STEPS = ['2>4 hpa AboveTarget', '4>2 hpa BelowTarget'];
const CUT = END - 90 * MINUTE;
const [before, after] = [trap.outage(CUT, Infinity), trap.outage(0, CUT)];
const exported = trap.exportedLabels;
const exportedAll = (all) =>
  all.map((series) =>
    trap.relabelled(series, {
      namespace: 'monitoring',
      exported_namespace: series.labels.namespace,
    }),
  );
const secondJob = (all) =>
  exported(all).map((series) => trap.relabelled(series, { job: 'pods', release: 'old' }));

const LAYOUTS = {
  'honorLabels switched on': (all) => [...exported(before(all)), ...after(all)],
  'honorLabels switched off': (all) => [...before(all), ...exported(after(all))],
  'a switch for cAdvisor too': (all) => [...exportedAll(before(all)), ...after(all)],
  'two jobs at once': (all) => [...all, ...secondJob(all)],
};

describe.each([
  ['full', []],
  ['minimal', [trap.minimalProfile]],
])('in the %s profile', (_, profile) => {
  test.each(Object.keys(LAYOUTS))('%s loses nothing and doubles nothing', async (name) => {
    const web = await pastService(store, { cores }, { traps: [...profile, LAYOUTS[name]] });
    const history = await web.history();
    expect(stepsOf(history)).toEqual([...STEPS, ...STEPS]);
    expect(history.episodes.filter(({ kind }) => kind !== 'HeldByWindow')).toEqual([]);
    // Its margins reach across the switch.
    for (const time of [CUT - 2 * MINUTE, CUT + 2 * MINUTE])
      expect((await web.explain(time)).metrics[0].pods).toHaveLength(2);
  });
});

const ofApi = ({ labels }) => Object.values(labels).some((value) => value.startsWith('api'));

test('a list has the HPAs of both layouts', async () => {
  const split = (all) => [...exported(all.filter(ofApi)), ...all.filter((each) => !ofApi(each))];
  const neighbours = [{ name: 'api', cores }];
  const web = await pastService(store, { cores }, { traps: [split], neighbours });
  const { items } = JSON.parse(await web.text('-o', 'json'));
  expect(items.map(({ rescales }) => rescales.length)).toEqual([4, 4]);
});

test("the exporter's own namespace is not taken for an object's", async () => {
  await pastService(store, { cores: () => 4.2, replicas: 9 }, { traps: [exported] });
  const traps = [trap.minimalProfile, LAYOUTS['honorLabels switched on']];
  const web = await pastService(store, { cores, namespace: 'monitoring' }, { traps });
  expect(stepsOf(await web.history())).toEqual([...STEPS, ...STEPS]);
});

test('a load is read across a switch as it is without one', async () => {
  const [plain, switched] = await Promise.all(
    [[], [LAYOUTS['honorLabels switched on']]].map(async (traps) => {
      const { run, period } = await pastService(store, { cores }, { traps });
      return JSON.parse(await succeed(run('simulate', 'web', ...period, '-o', 'json'))).actual;
    }),
  );
  expect(plain).toBeDefined();
  expect(switched).toEqual(plain);
});
