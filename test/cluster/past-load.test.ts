// The load that simulate and tune take from a real Prometheus.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inquiryOf } from '../../src/lib/cli/options.ts';
import { pastOptions } from '../../src/lib/cli/past-flags.ts';
import { load } from '../../src/lib/services/load.ts';
import { withPastLoads } from '../../src/lib/services/past-load.ts';
import { listFile } from '../support/run.js';
import { fill, HOUR, MINUTE, steps } from './harness/filled-days.js';
import { MetricStore } from './harness/prometheus.js';
import { outage } from './harness/scrape-traps.js';

const end = Math.floor(Date.now() / HOUR) * HOUR - HOUR;
const start = end - 2 * HOUR;
const cores = steps([
  [30, 1],
  [30, 4],
  [60, 2],
]);
const quiet = { note: () => {}, fault: () => {}, during: (_, work) => work };
let store;

beforeAll(async () => (store = await MetricStore.prometheus()));
afterAll(() => store.stop());

async function loadOf(namespace, keeps, { trap = (all) => all, ...more } = {}) {
  const { series, manifests } = fill({ name: 'web', namespace, cores, ...more }, { start, end });
  const neighbour = fill({ name: 'web-worker', namespace, cores: () => 3 }, { start, end });
  await store.write(
    trap([...series, ...neighbour.series].filter(({ labels }) => keeps(labels.__name__))),
  );
  const filename = [listFile(manifests)];
  const inquiry = inquiryOf(['web'], { filename });
  const [subject] = (await load(inquiry, 'demand', quiet)).subjects;
  const options = pastOptions({ prometheus: store.url, since: () => start, until: () => end });
  const wanted = [{ subject, metrics: subject.hpa.metrics }];
  const [past] = await withPastLoads(inquiry, wanted, options, quiet, (read) => read(wanted));
  return past;
}

const valueAt = ({ times, values }, minutes) =>
  values[times.findLastIndex((time) => time <= minutes * MINUTE)];

test.each([
  ['cadvisor', () => true],
  ['status', (family) => !family.startsWith('container_')],
])('the demand is the cores that web used, and not web-worker, by %s', async (namespace, keeps) => {
  const past = await loadOf(namespace, keeps);
  const [demand] = past.load.series.values();
  // The status cuts each pod's share down to a whole millicore.
  for (const [minute, used] of [
    [15, 1000],
    [45, 4000],
    [100, 2000],
  ])
    expect(Math.abs(valueAt(demand, minute) - used)).toBeLessThanOrEqual(8);
  // At a target of half a core each.
  expect([15, 45, 100].map((minute) => valueAt(past.ran, minute))).toEqual([2, 8, 4]);
  expect(new Set(past.startups)).toEqual(new Set([20_000]));
  expect(past).toMatchObject({ holes: [], restarts: 0, replicas: 2 });
});

test('restarts are counted', async () => {
  const each = ({ pods }, elapsed) => {
    if (elapsed === 10 * MINUTE || elapsed === 70 * MINUTE) pods[0].containers[0].restarts++;
  };
  expect(await loadOf('restarts', () => true, { each })).toMatchObject({ restarts: 2 });
});

test('without usage or reported values, the error names the series', async () => {
  const past = await loadOf('bare', (family) => /_replicas$/.test(family));
  expect(past.nextStep).toContain('container_cpu_usage_seconds_total');
});

test('while only cAdvisor is out the status stands in, and without that it is a hole', async () => {
  const out = outage(start + 20 * MINUTE, start + 70 * MINUTE);
  const trap = (all) =>
    all.flatMap((series) =>
      series.labels.__name__.startsWith('container_') ? out([series]) : series,
    );
  const bridged = await loadOf('bridged', () => true, { trap });
  expect(valueAt([...bridged.load.series.values()][0], 45)).toBe(4000);
  expect(bridged.holes).toEqual([]);
  const { holes } = await loadOf('holed', (family) => !family.endsWith('target_metric'), { trap });
  expect(holes.map((hole) => Math.round((hole.end - hole.start) / (5 * MINUTE)) * 5)).toEqual([50]);
});
