// simulate --since, on a real Prometheus. The service that fills it shares no code with the product.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listFile, plugin, succeed, unwrapped } from '../support/run.js';
import { validated } from '../support/schema.js';
import { fill, HOUR, MINUTE, steps } from './harness/filled-days.js';
import { MetricStore } from './harness/prometheus.js';

const end = Math.floor(Date.now() / HOUR) * HOUR - HOUR;
const start = end - 6 * HOUR;
// At a target of half a core each: 2, 8 and 4 pods.
const cores = steps([
  [30, 1],
  [30, 4],
  [60, 2],
]);
let store;

beforeAll(async () => (store = await MetricStore.prometheus()));
afterAll(() => store.stop());

async function filled(namespace, more = {}, isScraped = () => true) {
  const { series, manifests, rescales } = fill(
    { name: 'web', namespace, cores, ...more },
    { start, end },
  );
  await store.write(
    series
      .map(({ labels, times, values }) => ({
        labels,
        times: times.filter(isScraped),
        values: values.filter((_, index) => isScraped(times[index])),
      }))
      .filter(({ times }) => times.length > 0),
  );
  const file = listFile(manifests);
  const until = new Date(end).toISOString();
  const args = ['simulate', '-f', file, '--prometheus', store.url, '--since=6h', '--until', until];
  return { args, rescales };
}

const json = async (...args) => validated(JSON.parse(await succeed(plugin([...args, '-o=json']))));

test('the load and the start-up time come from Prometheus, and the model agrees with what ran', async () => {
  const { args, rescales } = await filled('agrees');
  const { items, actual, assumptions } = await json(...args, '--target=25', '--max=20');
  expect(actual).toMatchObject({ agrees: true, peakReplicas: 8 });
  // Each two hours: 2 pods for 25m, 8 for 35m with the window, and 4 for an hour. The first has no window before it.
  const podHours = (3 * (2 * 25 + 8 * 35 + 4 * 60) - 2 * 5) / 60;
  for (const each of [actual, items[0]])
    expect(Math.abs(each.podHours / podHours - 1)).toBeLessThan(0.03);
  expect(actual.rescales).toBeLessThanOrEqual(rescales.length);
  // The load climbs three times, and drops five times.
  expect(actual.rescales).toBeGreaterThanOrEqual(8);
  expect(items[1].peakReplicas).toBe(16);
  expect(assumptions.join(' ')).toMatch(/Ready after 20s \(measured on \d+ pods\)/);
});

test('a target that was changed meanwhile makes them part, with a warning', async () => {
  const each = (service, elapsed) => (service.target = elapsed < 4 * HOUR ? 25 : 50);
  const { args } = await filled('parts', { each, max: 20 });
  expect(unwrapped(await succeed(plugin(args)))).toMatch(
    /Warning: The model does not reproduce what happened: .* peaks at 8 instead of 16/,
  );
});

test('holes are said, and the demand is held through them', async () => {
  const isScraped = (time) => time < start + 65 * MINUTE || time > start + 110 * MINUTE;
  const { args } = await filled('holes', {}, isScraped);
  const { items, actual, assumptions } = await json(...args);
  expect(assumptions.join(' ')).toMatch(
    /no data for 4\dm\S*, in 1 stretch; the demand before each is held/,
  );
  expect(items[0].steps.find(({ seconds }) => seconds === 100 * 60).replicas).toBe(4);
  expect(actual.agrees).toBe(true);
});
