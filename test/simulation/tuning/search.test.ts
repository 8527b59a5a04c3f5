import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { cpu, external, hpaOf } from '../../support/objects.js';
import { listFile, plugin, succeed, tempFile } from '../../support/run.js';
import { loadFile, service, targetIn, tuneAs, tuneOne, wave } from '../../support/tuning.js';

// A search takes one core, in a process of its own, so two tests can run side by side.
vi.setConfig({ maxConcurrency: 2 });
const test = it.concurrent;

const daily = loadFile({ cpu: wave() });
const wasteful = { metrics: [cpu(20)], max: 400 };
/** Five minutes of three times the demand, every four hours. */
const spiky = (seed) => {
  const base = wave({ seed });
  return (day) => base(day) * (Math.round(day * 288) % 48 === 7 ? 3 : 1);
};

test('steady demand gets the fullest round target that scales up before a pod is full', async () => {
  // 85% plus a tenth is 93.5%, and 90% would scale up only at 99%.
  const { verdict, current, recommended, gain } = await tuneOne({}, loadFile({ cpu: () => 17 }));
  expect(verdict).toBe('Change');
  expect(recommended.changes).toEqual([{ field: 'cpu target', from: '50%', to: '85%' }]);
  // 17 cores take 34 pods at 50% and 20 at 85%, for the last 48 hours.
  expect([current.heldOut.podHours, recommended.heldOut.podHours]).toEqual([34 * 48, 20 * 48]);
  expect(gain).toEqual({
    podHoursSaved: 14 * 24 * 30,
    coreHoursSaved: 14 * 24 * 30,
    secondsOverloadAvoided: 0,
  });
});

test('the recommendation is cheaper, and no more overloaded or restless, on the searched days', async () => {
  for (const load of [daily, loadFile({ cpu: spiky(1) })]) {
    const { current, recommended } = await tuneOne({ metrics: [cpu(30)], max: 300 }, load);
    const [today, next] = [current.searched, recommended.searched];
    expect(next.podHours).toBeLessThan(today.podHours * 0.97);
    expect(next.secondsOverloaded).toBeLessThanOrEqual(today.secondsOverloaded);
    expect(next.rescales).toBeLessThanOrEqual(today.rescales);
    expect(recommended.spec.minReplicas).toBeGreaterThanOrEqual(2);
    expect(recommended.spec.maxReplicas).toBeGreaterThanOrEqual(next.peakReplicas * 1.2);
  }
});

test('simulate gives the same totals for each spec on each part', async () => {
  const load = loadFile({ cpu: spiky(2) });
  const { current, recommended, alternatives } = await tuneOne(wasteful, load);
  const [header, ...rows] = readFileSync(load, 'utf8').trim().split('\n');
  const parts = { searched: rows.slice(0, 4 * 288 + 1), heldOut: rows.slice(4 * 288) };
  for (const tuned of [current, recommended, alternatives[0]]) {
    for (const [part, lines] of Object.entries(parts)) {
      const { startReplicas, ...totals } = tuned[part];
      const output = await succeed(
        plugin([
          ...['simulate', '-o', 'json', '--requests=cpu=1', `--replicas=${startReplicas}`],
          ...['-f', tempFile('hpa.json', { ...hpaOf({ name: 'web' }), spec: tuned.spec })],
          ...['--load', tempFile('part.csv', [header, ...lines].join('\n'))],
        ]),
      );
      expect(JSON.parse(output).items[0]).toMatchObject(totals);
    }
  }
});

test('the later days can turn the answer down, and cannot change it', async () => {
  const withLater = (factor) => {
    const base = wave();
    return loadFile({ cpu: (day) => base(day) * (day >= 4 ? factor(day) : 1) });
  };
  const calm = await tuneOne({}, daily);
  const lower = await tuneOne(
    {},
    withLater(() => 0.5),
  );
  // Pods at 50% take a jump of 1.7 times, and pods above 60% do not.
  const jumpy = await tuneOne(
    {},
    withLater((day) => (Math.round(day * 288) % 12 === 0 ? 1.7 : 1)),
  );
  expect(targetIn(calm.recommended)).toBeGreaterThan(60);
  expect(lower.recommended.spec).toEqual(calm.recommended.spec);
  expect(jumpy).toMatchObject({
    verdict: 'Keep',
    reason: 'DidNotHold',
    recommended: null,
    fix: null,
  });
  expect(jumpy.rejected.spec).toEqual(calm.recommended.spec);
  expect(jumpy.alternatives.map(({ role }) => role)).not.toContain('cheaper');
});

test.each([
  ['only in the later days', (day) => day > 4.5 && day < 5, 'NeverLeftMinimum'],
  ['once while it searches', (day) => (day > 1 && day < 1.1) || day > 5.5, 'MostlyIdle'],
  ['just before the later days', (day) => day > 3.7, 'MostlyIdle'],
  ['for an hour a day', (day) => day % 1 < 1 / 24, 'MostlyIdle'],
  // Idle for 7/8 and for 1/2 of the time, both short of nine tenths.
  ['for 30 minutes in 4 hours', (day) => (day * 6) % 1 < 1 / 8, 'MostlyIdle'],
  ['for 2 hours in 4', (day) => (day * 6) % 1 < 1 / 2, 'MostlyIdle'],
])('a load that idles and bursts %s gets nothing bolder', async (_, isBusy, reason) => {
  const item = await tuneOne({}, loadFile({ cpu: (day) => (isBusy(day) ? 20 : 0.3) }));
  expect(item).toMatchObject({ reason, recommended: null });
  for (const each of item.alternatives) expect(targetIn(each)).toBeLessThanOrEqual(50);
});

test.each([
  ['in the later days', 4.2, 'DidNotHold', 'over 3 times anything that the search saw'],
  ['from halfway', 3, 'MostlyIdle', 'idle for most'],
])(
  'so does one that idles just above the minimum, and bursts %s',
  async (_, from, reason, says) => {
    // 1.2 to 1.8 cores at 50% are 3 or 4 pods.
    const idle = wave({ low: 1.2, high: 1.8 });
    const load = loadFile({ cpu: (day) => (day > from && (day * 6) % 1 < 0.3 ? 25 : idle(day)) });
    expect(await tuneOne({}, load, '--startup=60s')).toMatchObject({
      reason,
      recommended: null,
      summary: expect.stringContaining(says),
    });
  },
);

test('a load that idles each night and rises slowly is evidence', async () => {
  // Idle is under 2 of its 20 cores, for 53% of the day. From there to 6 takes 47 minutes.
  const cores = (day) => Math.max(0.3, 20 * Math.sin(2 * Math.PI * day));
  expect((await tuneOne({}, loadFile({ cpu: cores }))).reason).toBe('Cheaper');
});

test('the same input gives the same answer, and its own answer is kept', async () => {
  const file = listFile(service());
  const first = await tuneAs('json', file, daily);
  expect(await tuneAs('json', file, daily)).toBe(first);
  const { minReplicas, maxReplicas, metrics, behavior } =
    JSON.parse(first).items[0].recommended.spec;
  const again = await tuneOne({ min: minReplicas, max: maxReplicas, metrics, behavior }, daily);
  expect(again).toMatchObject({ verdict: 'Keep', reason: 'SmallGain' });
});

test('one alternative costs less, and the other is overloaded less', async () => {
  const { current, recommended, alternatives } = await tuneOne({}, loadFile({ cpu: spiky(3) }));
  const { podHours, secondsOverloaded } = (recommended ?? current).searched;
  const [cheaper, safer] = alternatives;
  expect([cheaper.role, safer.role]).toEqual(['cheaper', 'safer']);
  expect(cheaper.searched.podHours).toBeLessThan(podHours);
  expect(safer.searched.secondsOverloaded).toBeLessThan(secondsOverloaded);
});

test("a budget takes the place of today's overload, in both directions", async () => {
  const load = loadFile({ cpu: spiky(4) });
  const searched = 4 * 86_400;
  const usual = await tuneOne({}, load);
  const today = usual.current.searched;
  expect(today.secondsOverloaded).toBeGreaterThan(0.001 * searched);

  const tight = await tuneOne({}, load, '--max-overload=0.1%');
  expect(tight.reason).toBe('WithinBudget');
  expect(tight.recommended.searched.secondsOverloaded).toBeLessThanOrEqual(0.001 * searched);
  // 0.1% of 6 days.
  expect((await tuneOne({}, load, '--max-overload=518.4s')).recommended).toEqual(tight.recommended);

  const { recommended } = await tuneOne({}, load, '--max-overload=5%');
  expect(recommended.searched.secondsOverloaded).toBeGreaterThan(today.secondsOverloaded);
  expect(recommended.searched.podHours).toBeLessThan(
    (usual.recommended ?? usual.current).searched.podHours,
  );

  // 20 pods cannot serve 60 cores.
  expect((await tuneOne({}, load, '--max-overload=0', '--max=20')).reason).toBe('NothingFits');
});

test('a pinned bound is in every spec that is shown', async () => {
  const { reason, recommended, alternatives } = await tuneOne({}, daily, '--min=7', '--max=33');
  expect(reason).toBe('Pinned');
  for (const { spec } of [recommended, ...alternatives])
    expect(spec).toMatchObject({ minReplicas: 7, maxReplicas: 33 });
});

test("a tie goes to the target nearest today's", async () => {
  const changesOn = async (cores, ...flags) =>
    (await tuneOne({}, loadFile({ cpu: () => cores }), ...flags)).recommended.changes;
  // Every target runs at a maximum of 5.
  expect(await changesOn(17, '--max=5')).toEqual([{ field: 'max', from: '100', to: '5' }]);
  // 2.1 cores take 3 pods at every target from 70% to 85%, and 4 at 65%.
  expect(await changesOn(2.1)).toEqual([{ field: 'cpu target', from: '50%', to: '70%' }]);
});

test('a minimum of 2 stays though one pod would do, unless 1 is asked for', async () => {
  const load = loadFile({ cpu: wave({ low: 0.1, high: 4 }) });
  const { recommended } = await tuneOne({ min: 4, metrics: [cpu(30)] }, load);
  expect(recommended.spec.minReplicas).toBeGreaterThanOrEqual(2);
  const asked = await tuneOne({ min: 4, metrics: [cpu(30)] }, load, '--min=1');
  expect(asked.recommended.spec.minReplicas).toBe(1);
});

test('a maximum that causes the overload is raised, and the load is called a lower bound', async () => {
  // The wave is above 10 cores for more than half of each day.
  const item = await tuneOne({ max: 10 }, daily);
  expect(item).toMatchObject({ verdict: 'Change', reason: 'Uncapped', loadIsLowerBound: true });
  expect(item.current.heldOut.secondsOverloaded).toBeGreaterThan(86_400);
  expect(item.recommended.heldOut.secondsOverloaded).toBe(0);
  expect(item.recommended.spec.maxReplicas).toBeGreaterThan(item.recommended.heldOut.peakReplicas);
  expect(item.gain.coreHoursSaved).toBeLessThan(0);
});

test('the tolerance is searched only where the server has it', async () => {
  const load = loadFile({ cpu: () => 153 });
  const on = async (version) =>
    (await tuneOne({ max: 400 }, load, `--kubernetes-version=${version}`)).recommended;
  expect((await on('1.34')).spec.behavior).toBeUndefined();
  // 90% plus a twentieth is under 95%.
  const newer = await on('1.35');
  expect([targetIn(newer), newer.spec.behavior]).toEqual([90, { scaleUp: { tolerance: '50m' } }]);
});

test('a queue is tuned up to the capacity that is given', async () => {
  const scenario = { metrics: [external('jobs', 'AverageValue', '10')] };
  const load = loadFile({ jobs: () => 400 });
  // By default a pod serves today's target and its tolerance, so there is nothing to gain.
  expect(await tuneOne(scenario, load)).toMatchObject({
    verdict: 'Keep',
    caveats: expect.arrayContaining([expect.stringContaining('set --capacity')]),
  });
  // 25 plus a tenth is under 95% of 30, and the next round number, 28, is not.
  const { recommended } = await tuneOne(scenario, load, '--capacity=30');
  expect(recommended.spec.metrics).toEqual([external('jobs', 'AverageValue', '25')]);
});

test('a minimum that never binds makes no difference to a spec', async () => {
  // 10 cores at 50% are 20 pods.
  const load = loadFile({ cpu: wave({ low: 10, high: 40 }) }, { days: 2 });
  const [low, high] = [await tuneOne({ min: 2 }, load), await tuneOne({ min: 9 }, load)];
  expect(high.current.searched).toEqual(low.current.searched);
  expect(high.current.heldOut).toEqual(low.current.heldOut);
});

test('where rescales are the limit, it finds the high minimum that allows a full target', async () => {
  const on = (...flags) =>
    tuneOne(
      { metrics: [cpu(30)], max: 300 },
      'examples/nine-days.csv',
      '--load-factor=10',
      ...flags,
    );
  const [free, pinned] = [await on(), await on('--min=15')];
  expect(pinned.recommended.searched.rescales).toBeLessThanOrEqual(free.current.searched.rescales);
  // The second changed field must earn its 1%.
  expect(free.recommended.searched.podHours).toBeLessThan(
    pinned.recommended.searched.podHours * 1.02,
  );
});

test('no target is tried that the API server would refuse', async () => {
  // A fifth of this capacity is 2e16% of the request.
  const item = await tuneOne({}, loadFile({ cpu: () => 17 }), '--capacity=1e15');
  expect(item).toMatchObject({ verdict: 'Keep', recommended: null });
});
