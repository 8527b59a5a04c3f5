// What explain --at may claim of a moment that is over, and suggest for today.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { resource } from '../support/objects.js';
import { MINUTE } from './harness/filled-days.js';
import { END, iso } from './harness/past-service.js';
import { MetricStore } from './harness/prometheus.js';
import { minimalProfile, outage } from './harness/scrape-traps.js';
import { scriptedService } from './harness/scripted.js';

let store;
beforeAll(async () => (store = await MetricStore.prometheus()));
afterAll(() => store.stop());

const OUTDATED = 'That may have changed since. For a fix, explain it as it is now.';
const explained = async (today, script, minutes, traps) =>
  (await scriptedService(store, today, script, traps)).explain(minutes);

test('a workload that was at zero is started only if it still is', async () => {
  const script = [
    [10, { current: 4, level: 50 }],
    [20, { current: 0 }],
  ];
  expect((await explained({ replicas: 0 }, script, 20)).fix).toContain('scale deployment/web');
  expect(await explained({ replicas: 8 }, script, 20)).toMatchObject({
    reason: 'ScalingDisabled',
    fix: OUTDATED,
  });
});

test('a maximum is not raised for pods that have since been resized', async () => {
  const script = [[20, { current: 6, level: 75, limited: true }]];
  expect((await explained({ max: 6 }, script, 15)).fix).toContain('patch hpa/web');
  const resized = { max: 6, template: { requests: { cpu: '2' } } };
  expect((await explained(resized, script, 15)).fix).toBe(OUTDATED);
});

test('advice on the pods of that time is kept', async () => {
  const oneBusy = (all) =>
    all.map((series) =>
      series.labels.cpu && series.labels.pod === 'web-0'
        ? { ...series, values: series.values.map((seconds) => 20 * seconds) }
        : series,
    );
  const { findings } = await explained({}, [[30, { current: 4, level: 50 }]], 20, [oneBusy]);
  expect(findings.find(({ code }) => code === 'UnevenLoad').fix).toContain('Spread the work');
});

test('a time within an outage points to history before it doubts the set-up', async () => {
  const hole = outage(END - 45 * MINUTE, END - 15 * MINUTE);
  const web = await scriptedService(store, {}, [[60, { current: 4, level: 50 }]], [hole]);
  const { code, stderr } = await web.run('explain', 'web', '--at', iso(END - 25 * MINUTE));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/hpa\shistory[^]*kube-state-metrics/)]);
});

const withoutCpu = (all) => all.filter(({ labels }) => !labels.__name__.includes('cpu_usage'));

test.each([
  ['stays as pods are added', 90, [], true],
  ['falls as pods are added', 60, [], false],
  ['falls, by cAdvisor alone', 60, [minimalProfile], false],
  ['stays, with no sign of the load', 90, [withoutCpu], false],
])('whether memory that %s is said to rest', async (_, level, traps, rests) => {
  const script = [
    [20, { current: 4, level: 60 }],
    [0.5, { current: 4, level: 90 }],
    [0.5, { current: 4, desired: 6, level: 90 }],
    [10, { current: 6, level }],
  ];
  const today = { max: 6, metrics: [resource('memory', 60)] };
  const { reason, findings } = await explained(today, script, 20.1, traps);
  expect(reason).toBe('AboveTarget');
  expect(findings.some(({ code }) => code === 'MemoryDoesNotScale')).toBe(rests);
});
