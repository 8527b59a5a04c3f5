// What tune recommends, on a real API server and under the real controller.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { busy, cpu, external, hpaOf, resource } from '../support/objects.js';
import { times } from '../support/random.js';
import { succeed } from '../support/run.js';
import { validated } from '../support/schema.js';
import { loadFile, wave } from '../support/tuning.js';
import { expectAsSimulated, runLoops, SETTINGS } from './harness/closed-loop.js';
import { ControlPlane } from './harness/control-plane.js';
import { stage } from './harness/stage.js';
import { withoutStall } from './harness/stalls.js';

const slowly = { policies: [{ type: 'Pods', value: 1, periodSeconds: 75 }] };
const TODAY = [
  { metrics: [cpu(30)] },
  { metrics: [cpu(50)], min: 3 },
  { metrics: [cpu(50)], max: 4 },
  { metrics: [cpu(25)], behavior: { scaleDown: { stabilizationWindowSeconds: 3600 } } },
  { metrics: [cpu(30)], behavior: { scaleUp: slowly, scaleDown: slowly } },
  { metrics: [resource('cpu', '40m', 'AverageValue')] },
];
/** In cores, for pods that request 100m. */
const LOADS = {
  smooth: wave({ low: 0.2, high: 0.8 }),
  noisy: wave({ low: 0.2, high: 0.7, noise: 45 }),
};

let plane;
const tuned = [];

async function tuneAll(namespace, scenarios, columns, ...flags) {
  const staged = scenarios.map((given, index) => ({
    name: `${namespace}-${index}`,
    namespace,
    min: 2,
    max: 60,
    pods: busy(2, '10m'),
    ...given,
  }));
  await stage(plane, ...staged);
  const load = loadFile(columns, { days: 3 });
  const args = ['tune', '-n', namespace, '--load', load, '-o=json', ...flags];
  return validated(JSON.parse(await succeed(plane.plugin(args)))).items;
}

beforeAll(async () => {
  plane = await ControlPlane.start();
  for (const [name, demand] of Object.entries(LOADS))
    tuned.push(...(await tuneAll(name, TODAY, { cpu: demand })));
});
afterAll(() => plane?.stop());

test('the API server takes every spec that is shown, and each printed patch leads to its spec', async () => {
  const queue = { metrics: [external('jobs', 'AverageValue', '500m')] };
  const items = [
    ...tuned,
    ...(await tuneAll('queue', [queue], { jobs: wave() }, '--capacity=0.9')),
  ];
  expect(items.filter(({ recommended }) => recommended).length).toBeGreaterThan(10);
  for (const { namespace, name, recommended, alternatives, fix } of items) {
    const object = hpaOf({ name, namespace });
    const stored = async ({ spec }) => {
      const copy = { ...object, metadata: { namespace, name: 'copy' }, spec };
      await plane.api.create(copy);
      const { spec: withDefaults } = await plane.api.get(copy);
      await plane.api.delete(copy);
      // The server drops a field that it does not have.
      expect(withDefaults).toMatchObject(spec);
      return withDefaults;
    };
    for (const each of alternatives) await stored(each);
    if (recommended) {
      await succeed(plane.shell(fix));
      expect((await plane.api.get(object)).spec).toEqual(await stored(recommended));
    }
    await plane.api.delete(object);
  }
});

/** A thirtieth of each wait, as an odd number of seconds, so that the way down fits in a minute. */
const hurried = (behavior) =>
  behavior &&
  JSON.parse(JSON.stringify(behavior), (key, value) =>
    key.endsWith('Seconds') && value > 0 ? Math.floor(value / 30) | 1 : value,
  );

test('under the real controller, at least 10 recommendations give the simulated counts', async () => {
  const specs = tuned.flatMap(({ recommended }) => recommended?.spec ?? []);
  expect(specs.length).toBeGreaterThanOrEqual(10);
  const demand = [
    [2, '300m'],
    [6, '800m'],
    [16, '250m'],
    [4, '1000m'],
  ].flatMap(([syncs, amount]) => times(syncs, () => amount));
  const scenariosFor = (attempt) =>
    specs.flatMap(({ minReplicas, maxReplicas, metrics, behavior }, index) =>
      [behavior, ...(behavior ? [hurried(behavior)] : [])].map((rules, copy) => ({
        name: `spec-${index}-${copy}`,
        namespace: `loop-${attempt}`,
        min: minReplicas,
        max: maxReplicas,
        metrics,
        behavior: rules,
        pods: busy(minReplicas, '0'),
        startup: 3000,
        noHpa: true,
        column: 'cpu',
        demand,
        syncs: [],
        lag: 0,
        scrapes: [],
      })),
    );
  plane.startController(SETTINGS);
  const seen = await withoutStall((attempt) => runLoops(plane, scenariosFor(attempt)));
  console.log(`${specs.length} specs, in ${seen.scenarios.length} loops`);
  expect(await expectAsSimulated(seen)).toBeGreaterThan(3 * specs.length);
});
