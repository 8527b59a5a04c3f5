import { expect, test } from 'vitest';
import { resolveSettings } from '../../src/lib/decision/settings.ts';
import { normalizeHpa } from '../../src/lib/kube/hpa.ts';
import { capacityFor } from '../../src/lib/simulation/capacity.ts';
import { runLoop, runTotals } from '../../src/lib/simulation/run.ts';
import { demandKey } from '../../src/lib/snapshot/load.ts';
import { randomRules } from '../cluster/harness/generator.js';
import { plainLoop } from '../support/closed-loop.js';
import { cpu, external, hpaOf, podsMetric, resource } from '../support/objects.js';
import { seeded, times } from '../support/random.js';

const DURATION = 1_807_000;
const RULES = {
  windows: [0, 0, 20, 45, 60, 300],
  periods: [10, 15, 40, 60, 180],
  tolerances: ['0', '0.05', '0.3'],
};

function randomSeries({ int, pick, chance }, scale) {
  const series = { times: [], values: [] };
  const gaps = pick([[15], [7, 60], [60, 300, 600]]);
  let level = 300;
  for (let time = 0; time < DURATION; time += pick(gaps) * 1000) {
    if (chance(0.3)) level = pick([0, 20, 120, 330, 600, 1500]);
    series.times.push(time);
    series.values.push((level + (level && int(0, 20))) * scale);
  }
  return series;
}

function randomCase(seed) {
  const random = seeded(seed);
  const { int, pick, chance } = random;
  const others = [
    resource('memory', 600),
    podsMetric('rps', '70m'),
    external('queue', 'AverageValue', '50m'),
    external('delay', 'Value', '400m'),
  ];
  const ofCpu = pick([cpu(40), cpu(70), cpu(120), resource('cpu', '60m', 'AverageValue')]);
  const metrics = pick([[ofCpu], [ofCpu], [ofCpu, pick(others)], [pick(others)]]);
  const object = hpaOf({
    name: 'web',
    min: int(metrics.some(({ type }) => type === 'External') ? 0 : 1, 3),
    max: int(5, 40),
    metrics,
    behavior: chance(0.7)
      ? { scaleUp: randomRules(random, RULES), scaleDown: randomRules(random, RULES) }
      : undefined,
  });
  const hpa = normalizeHpa(object);
  const settings = resolveSettings(
    {
      syncPeriod: pick([15_000, 15_000, 10_000]),
      cpuInitializationPeriod: pick([300_000, 300_000, 50_000]),
      kubernetesVersion: pick([25, 30, 34, 36]),
    },
    { cluster: {}, hpas: [object] },
  );
  const cpuLimit = pick([Infinity, 100, 150]);
  const resources = {
    requests: { cpu: '100m', memory: '100' },
    limits: cpuLimit < Infinity ? { cpu: `${cpuLimit}m` } : {},
  };
  const podSpec = { containers: [{ name: 'app', resources }] };
  const series = hpa.metrics.map((metric) => [
    demandKey(metric),
    randomSeries(random, metric.name === 'memory' ? 1000 : 1),
  ]);
  const setup = {
    load: { duration: DURATION, series: new Map(series) },
    settings,
    replicas: int(1, 12),
    podSpec,
    startup: pick([0, 10_000, 30_000, 44_000, 120_000]),
    metricsLag: pick([0, 7000, 15_000, 15_000, 60_000]),
    capacity: capacityFor([hpa], podSpec, settings),
  };
  return { hpa, setup, cpuLimit };
}

test('the short cuts change nothing: 600 runs go as with every pod decided at every sync', () => {
  const reasons = new Set();
  for (let seed = 0; seed < 600; seed++) {
    const { hpa, setup, cpuLimit } = randomCase(seed);
    const { replicas, ready, reasons: why, ...totals } = runLoop(hpa, setup);
    expect(
      {
        steps: why.map((reason, step) => `${ready[step]}/${replicas[step]} ${reason}`),
        podSeconds: Math.round(totals.podHours * 3600),
        secondsOverloaded: totals.secondsOverloaded,
        rescales: totals.rescales,
      },
      `seed ${seed}`,
    ).toEqual(plainLoop(hpa, setup, cpuLimit));
    expect(runTotals(hpa, setup)).toEqual(totals);
    for (const reason of why) reasons.add(reason);
  }
  // The cases must reach the rules that the short cuts could break.
  expect([...reasons]).toEqual(
    expect.arrayContaining([
      'UnreadyPods',
      'MissingMetrics',
      'AboveMaxReplicas',
      'BelowMinReplicas',
      'ScaleUpStabilized',
      'ScaleDownStabilized',
      'ScaleUpLimit',
      'ScaleDownLimit',
    ]),
  );
});

test.each(['secondsOverloaded', 'rescales'])(
  'a run stops early once it is over its budget of %s, and only then',
  (total) => {
    const { hpa, setup } = times(50, randomCase).find((each) => {
      const { secondsOverloaded, rescales } = runTotals(each.hpa, each.setup);
      return secondsOverloaded > 300 && rescales > 10;
    });
    const whole = runTotals(hpa, setup);
    expect(runTotals(hpa, setup, { [total]: whole[total] })).toEqual(whole);
    const stopped = runTotals(hpa, setup, { [total]: whole[total] / 4 });
    expect(stopped[total]).toBeGreaterThan(whole[total] / 4);
    expect(stopped[total]).toBeLessThan(whole[total]);
  },
);

test('a setup and a spec can go to another thread', () => {
  const { hpa, setup } = randomCase(1);
  expect(runTotals(structuredClone(hpa), structuredClone(setup))).toEqual(runTotals(hpa, setup));
});
