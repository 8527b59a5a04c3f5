import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { busy, cpu, external, hpaOf } from '../support/objects.js';
import { seeded, times } from '../support/random.js';
import { until } from '../support/run.js';
import { ControlPlane } from './harness/control-plane.js';
import { randomRules } from './harness/generator.js';
import { Kubelet } from './harness/kubelet.js';
import { ALL_HPAS, keyOf, serve, stage } from './harness/stage.js';
import { withoutStall } from './harness/stalls.js';
import { watching } from './harness/watching.js';

const PERIOD = 2000;
const SETTINGS = { 'sync-period': '2s', 'downscale-stabilization': '8s' };

let plane;
beforeAll(async () => {
  plane = await ControlPlane.start();
  plane.startController(SETTINGS);
});
afterAll(() => plane?.stop());

function sequenceOf(seed, run) {
  const choices = { windows: [0, 0, 3, 5, 7, 11], periods: [1, 3, 5, 9, 13] };
  const random = seeded(seed);
  const name = `w${seed}`;
  const behavior =
    (seed % 100) % 8 === 0
      ? undefined
      : { scaleUp: randomRules(random, choices), scaleDown: randomRules(random, choices) };
  const byQueue = random.chance(0.3);
  const loadAt = (level) =>
    byQueue ? { values: { [name]: [{ value: String(level) }] } } : { pods: busy(3, `${level}m`) };
  return {
    name,
    namespace: `${run}-${seed % 5}`,
    hpaMetadata: { labels: { run } },
    max: random.int(6, 25),
    pods: busy(3, '50m'),
    ...loadAt(50),
    metrics: [byQueue ? external(name, 'Value', '50') : cpu(50)],
    behavior,
    loadAt,
    random,
    /** The status that the controller wrote at each rescale, as the test's own client saw it. */
    statuses: [],
  };
}

async function observe(batch, attempt) {
  const run = `load-${batch}-${attempt}`;
  const scenarios = times(100, (index) => sequenceOf(batch * 100 + index, run));
  await stage(plane, ...scenarios);
  const kubelet = await new Kubelet(plane, scenarios, { follow: false }).start();
  await until(
    'statuses',
    async () => (await plane.api.get(ALL_HPAS)).items.every(({ status }) => status.conditions),
    { every: 300 },
  );
  const stopWatching = await plane.api.watch(ALL_HPAS, ({ type, object: { metadata, status } }) => {
    if (type === 'MODIFIED' && status.conditions[0].reason === 'SucceededRescale')
      scenarios.find(({ name }) => name === metadata.name).statuses.push(status);
  });
  const watch = await watching(plane, ['-A', '-l', `run=${run}`], SETTINGS);
  await Promise.all(
    scenarios.map(async (scenario) => {
      const { int, pick } = scenario.random;
      for (const end = Date.now() + 36_000; Date.now() < end;) {
        // Some loads last less than a period, so that the controller and our polls see different ones.
        await sleep(int(0.25 * PERIOD, 5 * PERIOD));
        serve(plane, {
          ...scenario,
          ...scenario.loadAt(pick([5, 20, 35, 50, 70, 100, 160, 240, 400])),
        });
      }
    }),
  );
  await sleep(3 * PERIOD);
  const cutOff = Date.now();
  await sleep(1.5 * PERIOD);
  const output = await watch.end();
  stopWatching();
  await kubelet.stop();
  await Promise.all(scenarios.map((scenario) => plane.api.delete(hpaOf(scenario))));
  return { scenarios, kubelet, output, cutOff };
}

/** The metric's level and the limit that the controller reported for a sync. */
function causeInStatus({ currentMetrics: [metric], conditions }) {
  const { averageUtilization, value } = (metric.resource ?? metric.external).current;
  return [
    averageUtilization ?? Number(value),
    conditions.find(({ type }) => type === 'ScalingLimited').reason,
  ];
}

test.each([0, 1])(
  'no cause in 100 seeded load sequences differs from what the controller reported (batch %i)',
  async (batch) => {
    const { scenarios, kubelet, output, cutOff } = await withoutStall((attempt) =>
      observe(batch, attempt),
    );
    const events = output.events();
    const bases = { Foreseen: 0, Reconstructed: 0, Unexplained: 0 };
    /** How long before its rescale each Exact forecast came. */
    const leads = [];
    for (const scenario of scenarios) {
      const mine = events.filter(({ name }) => name === scenario.name);
      const log = `${JSON.stringify(scenario.behavior)}\n${mine.map(({ time, type, message }) => `${time.slice(17)} ${type} ${message}`).join('\n')}`;
      const moves = kubelet.workloads
        .get(keyOf(scenario))
        .moves.filter(({ time }) => time < cutOff);
      const reported = mine.filter(({ type }) => type === 'Rescaled').slice(0, moves.length);
      expect
        .soft(
          reported.map(({ from, to, by }) => [from, to, by]),
          log,
        )
        .toEqual(moves.map(({ from, to }) => [from, to, 'hpa']));
      expect
        .soft(
          mine.filter(({ type }) => type === 'Unexpected'),
          log,
        )
        .toEqual([]);

      for (const [index, rescale] of reported.entries()) {
        const { basis, predicted, from, to } = rescale;
        bases[basis]++;
        expect.soft(predicted).toBe(basis !== 'Unexplained');
        if (basis === 'Unexplained') console.log(log);
        if (basis === 'Unexplained') continue;
        const decision = mine
          .slice(0, mine.indexOf(rescale))
          .findLast(({ type }) => type === 'Decision');
        const { currentReplicas, desiredReplicas, recommendedReplicas, metrics, conditions } =
          decision.explanation;
        const [level, limit] = causeInStatus(scenario.statuses[index]);
        expect
          .soft(
            [currentReplicas, desiredReplicas, metrics[0].current.value, conditions.ScalingLimited],
            log,
          )
          .toEqual([from, to, level, limit]);
        // The three pods stay as they are, and only a level of 50 is within the tolerance.
        expect
          .soft(recommendedReplicas, log)
          .toBe(level === 50 ? from : Math.ceil(3 * (level / 50)));
        // A decision that was worked out afterwards carries the rescale's own time.
        const isAhead =
          Date.parse(decision.time) < Date.parse(rescale.time) && decision.basis === undefined;
        expect.soft(isAhead, `${from} to ${to} is ${basis}: ${log}`).toBe(basis === 'Foreseen');
        if (isAhead && decision.explanation.certainty === 'Exact')
          leads.push(Date.parse(rescale.time) - Date.parse(decision.time));
      }
    }
    const total = bases.Foreseen + bases.Reconstructed + bases.Unexplained;
    const onTime = leads.filter((lead) => lead <= 1.5 * PERIOD).length;
    console.log(
      `${total} rescales: ${JSON.stringify(bases)}; ${onTime} of ${leads.length} Exact forecasts came true at the next sync`,
    );
    // A load that lasts less than a period can hide from our polls, and put the rescale off by a sync.
    expect(onTime / leads.length).toBeGreaterThan(0.9);
    expect(total).toBeGreaterThan(300);
    expect(bases.Foreseen / total).toBeGreaterThan(0.25);
    expect(bases.Unexplained / total).toBeLessThan(0.02);
  },
);
