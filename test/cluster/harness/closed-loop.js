// Runs loads through the real controller, a value for each sync, and holds its counts against simulate's.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { hpaOf } from '../../support/objects.js';
import { plugin, succeed, tempFile, until } from '../../support/run.js';
import { asFlags } from './control-plane.js';
import { Kubelet } from './kubelet.js';
import { keyOf, stage } from './stage.js';

// Syncs fall on even seconds and every wait is odd, so that no outcome hangs on a few milliseconds.
export const PERIOD = 2;
export const SETTINGS = { 'sync-period': `${PERIOD}s`, 'downscale-stabilization': '7s' };

export async function runLoops(plane, scenarios) {
  await stage(plane, ...scenarios);
  const kubelet = await new Kubelet(plane, scenarios).start();
  // Each of the controller's requests is one sync, and gets that step's demand, spread over the Ready pods.
  plane.adapter.onRequest = ({ pathname, searchParams }) => {
    const scenario = scenarios.find(
      ({ name }) =>
        searchParams.get('labelSelector') === `app=${name}` || pathname.endsWith(`/${name}`),
    );
    if (!scenario) return;
    const step = scenario.syncs.push(Date.now()) - 1;
    const demand = scenario.demand[step] ?? scenario.demand.at(-1);
    const ready = kubelet.workloads.get(keyOf(scenario)).pods.filter((pod) => pod.ready).length;
    plane.adapter.values.set(keyOf(scenario), [{ value: demand }]);
    const { lag, limit = Infinity, scrapes } = scenario;
    const cpuOfEach = Math.min(parseInt(demand) / ready, limit);
    const usage = { cpu: `${Math.floor(cpuOfEach * 1e6)}n`, memory: demand };
    scrapes.push(kubelet.scrape(scenario, usage, `${lag || 1}s`));
    kubelet.serve(scenario, scrapes.at(-1 - lag / PERIOD) ?? scrapes[0]);
  };
  for (const scenario of scenarios) {
    await plane.api.create(hpaOf(scenario));
    await sleep((PERIOD * 1000) / scenarios.length);
  }
  await until(
    'the last step',
    () => scenarios.every(({ syncs, demand }) => syncs.length > demand.length),
    {
      timeout: 120_000,
    },
  );
  await Promise.all(scenarios.map((scenario) => plane.api.delete(hpaOf(scenario))));
  await kubelet.stop();

  return { scenarios, kubelet };
}

/** Returns how many rescales it compared. */
export async function expectAsSimulated({ scenarios, kubelet }) {
  let total = 0;
  for (const scenario of scenarios) {
    const { column, demand, syncs, startup, pods, lag, limit = 0 } = scenario;
    const csv = tempFile(
      'load.csv',
      [`time,${column}`, ...demand.map((value, step) => `${step * PERIOD},${value}`)].join('\n'),
    );
    const flags = asFlags({
      ...SETTINGS,
      replicas: pods.length,
      startup: `${startup}ms`,
      'metrics-lag': `${lag}s`,
      limits: `cpu=${limit}m`,
      requests: 'cpu=100m,memory=100Mi',
    });
    const [{ steps }] = JSON.parse(
      await succeed(
        plugin([
          'simulate',
          '-f',
          tempFile('hpa.json', hpaOf(scenario)),
          '--load',
          csv,
          '-o',
          'json',
          ...flags,
        ]),
      ),
    ).items;
    const simulated = steps.filter(
      ({ replicas }, step) => replicas !== (steps[step - 1]?.replicas ?? pods.length),
    );
    const real = kubelet.workloads
      .get(keyOf(scenario))
      .moves.filter(({ time }) => time < syncs[demand.length]);
    const label = JSON.stringify({ ...hpaOf(scenario).spec, demand, startup, lag, limit });
    expect
      .soft(
        simulated.map(({ replicas }) => replicas),
        label,
      )
      .toEqual(real.map(({ to }) => to));
    real.forEach(({ time }, index) =>
      expect
        .soft(Math.abs((time - syncs[0]) / 1000 - simulated[index]?.seconds), label)
        .toBeLessThanOrEqual(PERIOD),
    );
    total += real.length;
  }
  console.log(`${total} rescales`);
  return total;
}
