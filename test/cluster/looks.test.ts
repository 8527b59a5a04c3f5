// Single looks at HPAs that a running controller holds in windows and rate limits.

import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { busy, cpu, external, hpaOf } from '../support/objects.js';
import { seeded, times } from '../support/random.js';
import { succeed, until } from '../support/run.js';
import { asFlags, ControlPlane } from './harness/control-plane.js';
import { Kubelet } from './harness/kubelet.js';
import { ALL_HPAS, keyOf, serve, stage } from './harness/stage.js';
import { withoutStall } from './harness/stalls.js';

const SETTINGS = { 'sync-period': '3s', 'downscale-stabilization': '12s' };
const SEED = Number(process.env.KUBECTL_HPA_TEST_SEED ?? 0);
const [HPAS, LOOKS, ROUNDS, ROUND] = [120, 80, 4, 30_000];

let plane;
beforeAll(async () => {
  plane = await ControlPlane.start();
  plane.startController(SETTINGS);
});
afterAll(() => plane?.stop());

function twoPolicies({ int, chance, pick }) {
  const policy = () => ({
    ...(chance(0.5)
      ? { type: 'Pods', value: int(1, 4) }
      : { type: 'Percent', value: pick([10, 20, 33, 50, 100, 200]) }),
    periodSeconds: pick([2, 4, 6, 7, 10, 13, 16]),
  });
  return {
    ...(chance(0.8) && { stabilizationWindowSeconds: pick([0, 0, 5, 9, 14, 20]) }),
    selectPolicy: pick(['Max', 'Min']),
    policies: [policy(), policy()],
  };
}

/** The three pods stay as they are, so each load asks for one count, whatever the present one. */
function scenarioOf(index, namespace) {
  const random = seeded(SEED * 1000 + index);
  const name = `h${index}`;
  const byQueue = random.chance(0.3);
  const loadAt = (level) =>
    byQueue ? { values: { [name]: [{ value: String(level) }] } } : { pods: busy(3, `${level}m`) };
  return {
    name,
    namespace,
    max: random.int(8, 30),
    replicas: random.int(2, 8),
    pods: busy(3, '50m'),
    ...loadAt(50),
    metrics: [byQueue ? external(name, 'Value', '50') : cpu(50)],
    behavior:
      index % 12 === 0
        ? undefined
        : { scaleUp: twoPolicies(random), scaleDown: twoPolicies(random) },
    loadAt,
    random,
    syncs: [],
    loadChanges: [],
  };
}

async function observe(attempt) {
  const namespace = `looks-${attempt}`;
  const scenarios = times(HPAS, (index) => scenarioOf(index, namespace));
  // Each sync begins by asking the adapter, which dates it.
  plane.adapter.onRequest = (url, agent) => {
    const index = /h(\d+)$/.exec(url.searchParams.get('labelSelector') ?? url.pathname)?.[1];
    if (!agent.includes('kubectl-hpa')) scenarios[index]?.syncs.push(Date.now());
  };
  await stage(plane, ...scenarios.map((scenario) => ({ ...scenario, noHpa: true })));
  const kubelet = await new Kubelet(plane, scenarios, { follow: false }).start();
  // One by one, which spreads their syncs over the period.
  for (const scenario of scenarios)
    await Promise.all([plane.api.create(hpaOf(scenario)), sleep(25)]);
  await until(
    'statuses',
    async () => (await plane.api.get(ALL_HPAS)).items.every(({ status }) => status.conditions),
    { every: 500 },
  );

  const changeLoad = async (scenario) => {
    await sleep(scenario.random.int(0, 3000));
    serve(plane, {
      ...scenario,
      ...scenario.loadAt(scenario.random.pick([5, 20, 35, 50, 70, 100, 160, 240, 400])),
    });
    scenario.loadChanges.push(Date.now());
  };
  const looks = [];
  // A slower machine takes more rounds for as many looks.
  for (let round = 0; round < ROUNDS || looks.length < LOOKS; round++) {
    const changes = Promise.all(scenarios.map(changeLoad));
    for (const end = Date.now() + ROUND; Date.now() < end; await sleep(500)) {
      const started = Date.now();
      looks.push({
        started,
        output: await succeed(
          plane.plugin(['explain', '-n', namespace, '-o', 'json', ...asFlags(SETTINGS)]),
        ),
      });
    }
    await changes;
  }
  await sleep(20_000);
  const end = Date.now();
  await kubelet.stop();
  await Promise.all(scenarios.map((scenario) => plane.api.delete(hpaOf(scenario))));
  return { scenarios, kubelet, looks, end };
}

/** What really followed one look at one HPA, for as long as the load stayed; undefined if it did not. */
function sequelOf(item, started, { scenarios, kubelet, end }) {
  const scenario = scenarios.find(({ name }) => name === item.name);
  const { moves } = kubelet.workloads.get(keyOf(scenario));
  const time = Date.parse(item.time);
  const steadyUntil = scenario.loadChanges.find((changed) => changed >= started) ?? end;
  const syncOf = (move) => scenario.syncs.findLast((sync) => sync <= move.time);
  // A sync that was under way may have moved the count after the look had read it.
  const count = moves.findLast((move) => syncOf(move) < time)?.to ?? scenario.replicas;
  const nextSync = scenario.syncs.find((sync) => sync >= time);
  if (!(nextSync < steadyUntil)) return undefined;
  if (count !== item.currentReplicas) return { isTorn: true };
  const later = moves.filter((move) => syncOf(move) >= time && syncOf(move) < steadyUntil);
  const nextCount = later[0] && syncOf(later[0]) === nextSync ? later[0].to : count;
  // Where the next sync itself moves, `heldUntil` is about the move after.
  const release = later[item.action === 'Hold' ? 0 : 1]?.time;
  return { scenario, moves, nextCount, release, steadyUntil };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

test('every Exact count is right, and heldUntil contains the real time', async () => {
  const seen = await withoutStall(observe);
  const steady = seen.looks.flatMap(({ started, output }) =>
    JSON.parse(output).items.flatMap((item) => {
      const sequel = sequelOf(item, started, seen);
      return sequel ? { item, ...sequel } : [];
    }),
  );
  const judged = steady.filter(({ isTorn }) => !isTorn);
  const report = ({ item, scenario, moves, nextCount, release }) =>
    JSON.stringify({
      ...{
        name: item.name,
        time: item.time,
        summary: item.summary,
        heldUntil: item.heldUntil,
        nextCount,
      },
      release: release && new Date(release),
      behavior: scenario.behavior,
      moves: moves
        .map(
          ({ time, from, to }) =>
            `${((time - Date.parse(item.time)) / 1000).toFixed(1)}s ${from}>${to}`,
        )
        .join(', '),
    });

  const exact = judged.filter(({ item }) => item.certainty === 'Exact');
  const inferred = judged.filter(({ item }) => item.certainty === 'Inferred');
  const isRight = ({ item, nextCount }) => item.desiredReplicas === nextCount;
  // A range is judged once the move has come, or should have.
  const held = judged.filter(
    ({ item, release, steadyUntil }) =>
      item.heldUntil && (release || Date.parse(item.heldUntil.latest) < steadyUntil),
  );
  const missed = held.filter(
    ({ item: { heldUntil }, release }) =>
      !(release >= Date.parse(heldUntil.earliest) && release <= Date.parse(heldUntil.latest)),
  );
  const widths = held.map(
    ({ item: { heldUntil } }) => Date.parse(heldUntil.latest) - Date.parse(heldUntil.earliest),
  );
  const exactHeld = held.filter(({ item }) => item.certainty === 'Exact');
  const differing = judged.filter(({ item }) => item.agreement.state === 'Differs');
  console.log(
    `${judged.length} looks, and ${steady.length - judged.length} that straddled a rescale:  ${exact.filter(isRight).length} of ${exact.length} Exact counts and ${inferred.filter(isRight).length} of ${inferred.length} Inferred ones are right; ` +
      `${held.length - missed.length} of ${held.length} ranges contain the real time (${exactHeld.length} of these looks are Exact), median width ${median(widths)} ms; ${differing.length} Differs`,
  );

  expect(exact.filter((look) => !isRight(look)).map(report)).toEqual([]);
  expect(exact.filter(({ item }) => item.action !== 'Hold').length).toBeGreaterThan(10);
  expect(held.length).toBeGreaterThanOrEqual(2000);
  expect(judged.length / steady.length).toBeGreaterThan(0.95);
  // The settings are given, so the controller does not differ. A look can straddle a sync.
  expect(differing.length / judged.length).toBeLessThanOrEqual(0.002);
  expect(
    missed.length / held.length,
    missed.slice(0, 10).map(report).join('\n'),
  ).toBeLessThanOrEqual(0.005);
  // A range that is wide enough always contains the time. The longest wait here is 20s.
  expect(median(widths)).toBeLessThan(12_000);
  const reasons = new Set(held.map(({ item }) => item.reason));
  expect([...reasons]).toEqual(
    expect.arrayContaining([
      'ScaleUpStabilized',
      'ScaleDownStabilized',
      'ScaleUpLimit',
      'ScaleDownLimit',
    ]),
  );
});
