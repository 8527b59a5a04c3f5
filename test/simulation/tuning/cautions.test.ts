// Advice that would meet the goal and still do harm, or mislead.
import { expect, test } from 'vitest';
import { cpu } from '../../support/objects.js';
import { listFile, plugin, unwrapped } from '../../support/run.js';
import { loadFile, service, targetIn, tuneAs, tuneOne, wave } from '../../support/tuning.js';

const daily = loadFile({ cpu: wave() });

test('a target stays far enough under a cpu limit to meet a spike', async () => {
  const calm = loadFile({ cpu: () => 10 });
  const template = { limits: { cpu: '1' } };
  // 100 / 70 is the last ratio of 1.4 or more.
  expect(targetIn((await tuneOne({ template }, calm)).recommended)).toBe(70);
  expect(targetIn((await tuneOne({}, calm)).recommended)).toBeGreaterThan(70);
});

test('a maximum that caps a daily burst is raised, and no pods idle all day for it', async () => {
  const bursts = loadFile(
    { cpu: (day) => (day % 1 > 0.5 && day % 1 < 0.521 ? 15 : 0.5) },
    { step: 60 },
  );
  const { reason, recommended } = await tuneOne({ max: 8 }, bursts);
  expect([reason, recommended.spec.minReplicas]).toEqual(['Uncapped', 2]);
  // Two days of 2 pods, and twice 30 pods for the burst and its window, are 129 pod-hours.
  expect(recommended.heldOut.podHours).toBeLessThan(129 * 1.25);
});

test('millicores that are read as cores get no advice', async () => {
  const item = await tuneOne({}, loadFile({ cpu: wave({ low: 4000, high: 20_000 }) }));
  expect(item).toMatchObject({ verdict: 'NotEnoughData', reason: 'OddUnits', recommended: null });
  expect(item.caveats.join(' ')).toContain('Check the units');
});

test('a pinned maximum that is too low for the load is named', async () => {
  // The wave peaks at 20 cores.
  expect((await tuneOne({}, daily, '--max=6')).summary).toMatch(
    /--max 6 is too low for this load\.$/,
  );
  expect((await tuneOne({}, daily, '--max=6', '--max-overload=0.1%')).summary).toContain(
    'with at most 6 pods',
  );
  expect((await tuneOne({}, daily, '--min=50')).summary).toContain(
    'never needs more than --min 50',
  );
});

test('a fixed count gets a next step', async () => {
  expect((await tuneOne({ min: 45, max: 45 }, daily)).caveats.join(' ')).toContain('set --min');
});

test('a review shows a kept spec that is overloaded, and a load factor', async () => {
  const review = (scenario, ...flags) =>
    tuneAs('wide', listFile(service(scenario)), daily, '-A', ...flags);
  // Pods that are full at 40% are overloaded at any count that a 50% target gives.
  expect(await review({ metrics: [cpu(50)] }, '--capacity=40%')).toMatch(/Keep .* overloaded \d+%/);
  expect(unwrapped(await review({}, '--load-factor=2'))).toMatch(
    /Making every change .* at 2 times the demand/,
  );
});

test('demand that the tolerance keeps under the maximum is not called capped', async () => {
  // 28.5 cores at 50% are 57 pods. 30.5 would be 61, but that is only 7% over the target.
  const load = loadFile({ cpu: (day) => (day < 5 ? 28.5 : 30.5) });
  const item = await tuneOne({ max: 60 }, load);
  expect(item).toMatchObject({ loadIsLowerBound: false, today: { shareAtMax: 0 } });
  expect(item.caveats.join(' ')).not.toContain('capped');
});

test('with no load and no Prometheus, both ways to give one are named', async () => {
  const { code, stderr } = await plugin(['tune', '-f', listFile(service())]);
  expect(code).toBe(1);
  expect(unwrapped(stderr)).toMatch(/--prometheus.*--load FILE/);
});

test('a cheaper spec within the budget comes with why it was passed over', async () => {
  const { recommended, alternatives, caveats } = await tuneOne({}, daily, '--max-overload=20%');
  // With a tolerance of 0.1, 85% adds pods at 93.5% of the request, and 90% at 99%.
  expect([recommended, alternatives[0]].map(targetIn)).toEqual([85, 90]);
  expect(caveats.join(' ')).toContain(
    'within the budget, but adds pods only once they are over 95%',
  );
});
