import { expect, it, vi } from 'vitest';
import { NOW } from '../../support/analyse.js';
import { busy, cpu, dumpOf, external, resource } from '../../support/objects.js';
import { listFile, plugin, tempFile } from '../../support/run.js';
import { loadFile, service, targetIn, tuneAll, tuneOne, wave } from '../../support/tuning.js';

// A search takes one core, in a process of its own, so two tests can run side by side.
vi.setConfig({ maxConcurrency: 2 });
const test = it.concurrent;

const daily = loadFile({ cpu: wave() });
const codesOf = ({ findings }) => findings.map(({ code }) => code);

test('under three days is too short, and under a week gets a caution', async () => {
  const lasting = (days) => tuneOne({}, loadFile({ cpu: wave() }, { days }));
  expect(await lasting(2.5)).toMatchObject({ verdict: 'NotEnoughData', reason: 'ShortLoad' });
  expect((await lasting(3)).caveats.join()).toContain('less than a week');
  expect((await lasting(7)).caveats.join()).not.toContain('less than a week');
});

test('a count that never left the minimum gets no advice, until a lower one is pinned', async () => {
  // 20.6 cores at 50% are 42 pods.
  const item = await tuneOne({ min: 60 }, daily);
  expect(item).toMatchObject({ verdict: 'NotEnoughData', reason: 'NeverLeftMinimum' });
  expect(item.today).toMatchObject({ shareAtMin: 1, shareAtMax: 0, rescalesPerDay: 0 });
  expect(item.caveats.join()).toContain('at most 42 pods');
  const { recommended } = await tuneOne({ min: 60 }, daily, '--min=5');
  expect(recommended.heldOut.podHours).toBeLessThan((60 * 48) / 2);
});

test('memory that keeps the count up is to be fixed first, and memory that does not is left alone', async () => {
  const metrics = [cpu(50), resource('memory', 60)];
  const at = (share) => loadFile({ cpu: wave(), memory: () => share * 2 ** 30 });
  const high = await tuneOne({ metrics }, at(0.8));
  expect(high).toMatchObject({ verdict: 'FixFirst', recommended: null });
  expect(codesOf(high)).toEqual(['MemoryDoesNotScale']);
  expect(high.fix).toContain('Drop the memory metric');
  const low = await tuneOne({ metrics }, at(0.1));
  expect(low.recommended.spec.metrics[1]).toEqual(metrics[1]);
});

test('a Value target, which the model cannot answer, gets no advice', async () => {
  const metrics = [external('latency', 'Value', '10')];
  expect((await tuneOne({ metrics }, loadFile({ latency: wave() }))).reason).toBe('ValueDecides');
});

test('a crash loop is to be fixed first, unless the HPA waives it', async () => {
  const crashing = {
    ready: 'False',
    waiting: 'CrashLoopBackOff',
    exited: { reason: 'Error', code: 1 },
  };
  const pods = [...busy(1, '50m'), crashing, crashing];
  const on = async (hpaMetadata) => {
    const file = tempFile('dump.json', dumpOf({ pods, max: 100, hpaMetadata }, NOW));
    return (await tuneAll(file, daily, '--load-factor=0.1')).items[0];
  };
  const item = await on({});
  expect(item).toMatchObject({ verdict: 'FixFirst', recommended: null, specsTried: 0 });
  expect(codesOf(item)).toEqual(['PodsCrashing']);
  expect(item.fix).toContain('--previous');
  expect((await on({ annotations: { 'kubectl-hpa/ignore': 'PodsCrashing' } })).verdict).toBe(
    'Change',
  );
});

test.each([
  ['keda-kafka-cap.yaml', 'ScalerCapped'],
  ['keda-paused-scale-out.yaml', 'ScalerPaused'],
])('%s gets no higher maximum, which KEDA would not use', async (file, code) => {
  const load = loadFile({ value: wave({ low: 100, high: 400 }) });
  const [item] = (await tuneAll(`test/fixtures/keda/${file}`, load)).items;
  expect([item.verdict, ...codesOf(item)]).toEqual(['FixFirst', code]);
});

test('usage that sits at the limit of every pod is called a lower bound', async () => {
  const base = wave();
  const load = loadFile({ cpu: (day) => Math.min(base(day), 12) });
  const withLimit = (limit) => tuneOne({ max: 12, template: { limits: { cpu: limit } } }, load);
  expect((await withLimit('1')).caveats.join()).toContain('recorded at a limit is a lower bound');
  expect((await withLimit('2')).caveats.join()).not.toContain('at a limit');
});

test('a load whose peaks a limit cut off gets a higher maximum, and nothing bolder', async () => {
  const base = wave();
  const on = (limit, isCut, ...flags) =>
    tuneOne(
      { max: 12, template: { limits: { cpu: limit } } },
      loadFile({ cpu: (day) => Math.min(base(day), isCut(day) ? 12 : 10) }),
      ...flags,
    );
  const always = () => true;
  const cut = await on('1', always);
  expect(cut.recommended.changes.map(({ field }) => field)).toEqual(['max']);
  expect(cut.summary).toContain('since the pods ran at their cpu limit');
  const targetWithRoom = async (...args) => targetIn((await on(...args, '--max=40')).recommended);
  expect(await targetWithRoom('1', always)).toBeLessThanOrEqual(50);
  // The same usage under a limit that it does not reach, or that only the later days reach.
  expect(await targetWithRoom('2', always)).toBeGreaterThan(50);
  expect(await targetWithRoom('1', (day) => day > 4)).toBeGreaterThan(50);
  expect((await on('1', always, '--max=12')).reason).toBe('Throttled');
});

test('a scale-down window under the step of the load gets a caution', async () => {
  const load = loadFile({ cpu: (day) => (Math.round(day * 288) % 2 === 0 ? 20 : 4) });
  const { recommended, caveats } = await tuneOne({}, load);
  expect(recommended.spec.behavior.scaleDown.stabilizationWindowSeconds).toBeLessThan(300);
  expect(caveats.join()).toContain('a value only every 5m');
});

test('days that a file has no values for prove nothing', async () => {
  const base = wave();
  const without = (from, to) =>
    loadFile({ cpu: (day) => (day > from && day < to ? NaN : base(day)) }, { days: 9 });
  // The later part is days 6 to 9. It lacks all 3 of them, and then 1.25, which is under half.
  expect(await tuneOne({}, without(5, 10))).toMatchObject({ reason: 'ShortLoad', gain: null });
  const { verdict, caveats } = await tuneOne({}, without(7, 8.25));
  expect(verdict).toBe('Change');
  expect(caveats.join()).toContain('no data for 1d6h');
});

test('a high starting count is no reason for a higher maximum, or for advice', async () => {
  // 20.6 cores at 50% are 42 pods, and 1.2 times that is under 100.
  const { recommended } = await tuneOne({}, daily, '--replicas=200');
  expect(recommended.spec.maxReplicas).toBe(100);
  expect((await tuneOne({ min: 60 }, daily, '--replicas=80')).reason).toBe('NeverLeftMinimum');
});

test('a manifest that the server would refuse gets no recommendation', async () => {
  const file = listFile(service({ metrics: [external('jobs/waiting', 'AverageValue', '1')] }));
  const result = await plugin(['tune', '-f', file, '--load', loadFile({ value: wave() })]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('may not contain "/"') });
});

test('a load too coarse to show a spike gets a caution, whatever the change', async () => {
  const { verdict, caveats } = await tuneOne({}, loadFile({ cpu: wave() }, { step: 900 }));
  expect(verdict).toBe('Change');
  expect(caveats.join()).toContain('only every 15m, so shorter peaks are not in it');
});

test('overload that stays as it is, is named', async () => {
  // On day 5 demand is 28 cores for one 5-minute step, which 25 pods cannot serve.
  const load = loadFile({ cpu: (day) => (Math.round(day * 288) === 5 * 288 ? 28 : 10) });
  const { summary } = await tuneOne({ max: 25 }, load, '--max=25');
  expect(summary).toContain('is overloaded for 5m as before');
});

test("a cron trigger's target, which KEDA fixes at 1, stays in every spec", async () => {
  const metadata = {
    timezone: 'UTC',
    start: '0 6 * * *',
    end: '0 18 * * *',
    desiredReplicas: '10',
  };
  const file = listFile({
    apiVersion: 'keda.sh/v1alpha1',
    kind: 'ScaledObject',
    metadata: { name: 'web', namespace: 'shop' },
    spec: {
      scaleTargetRef: { name: 'web' },
      minReplicaCount: 2,
      triggers: [{ type: 'cron', metadata }],
    },
  });
  const load = loadFile({ value: (day) => (Math.abs((day % 1) - 0.5) < 0.25 ? 10 : 1) });
  const [{ recommended, alternatives }] = (await tuneAll(file, load, '--max-overload=0.01%')).items;
  for (const { spec } of [recommended, ...alternatives])
    expect(spec.metrics[0].external.target.averageValue).toBe('1');
});

test.each([
  [['--max-overload=0.5'], 2, 'a share of the time such as 0.5%'],
  [['--max-overload=101%'], 2, 'a share of the time such as 0.5%'],
  [['--load-factor=1000000'], 2, 'under a million'],
  [['--min=0'], 2, 'a whole number from 1'],
  [['--min=9', '--max=4'], 2, '--min (9) is above --max (4)'],
  [['--since=7d'], 2, 'Give one or the other'],
  [['--capacity=queue=3'], 2, 'queue'],
  [['--capacity=80'], 2, 'would be 80 cores'],
  [['nothing'], 1, 'nothing'],
])('%j is refused', async (flags, code, message) => {
  const result = await plugin(['tune', '-f', listFile(service()), '--load', daily, ...flags]);
  expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
});
