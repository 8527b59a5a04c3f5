// The real controller in a closed loop with seeded loads, while real Prometheus servers scrape it.
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '../../support/certificates.js';
import {
  busy,
  containerResource,
  cpu,
  external,
  podsMetric,
  resource,
} from '../../support/objects.js';
import { seeded, times } from '../../support/random.js';
import { until } from '../../support/run.js';
import { cadvisor, exposition, kubeStateMetrics, MINIMAL_PROFILE, numberOf } from './exporters.js';
import { randomRules } from './generator.js';
import { Kubelet } from './kubelet.js';
import { MetricStore } from './prometheus.js';
import { ALL_HPAS, keyOf, stage } from './stage.js';

export const SETTINGS = { 'sync-period': '1s', 'downscale-stabilization': '8s' };
const SCRAPE_INTERVAL = '2s';
const TICK = 100;
const REQUESTS = { cpu: '1', memory: '100Mi' };
/** The whole workload's load is counted in pods at their target. One such pod has this much of a custom metric. */
const A_POD = 1000;

const RESOURCE_KINDS = [
  (percent) => [cpu(percent)],
  (percent) => [cpu(percent)],
  (percent) => [cpu(percent), resource('memory', 90)],
  (percent) => [containerResource('cpu', 'app', percent)],
  (percent) => [resource('cpu', `${percent * 10}m`, 'AverageValue')],
];
const CUSTOM_KINDS = [
  () => [podsMetric('requests', String(A_POD))],
  () => [external('queue', 'AverageValue', String(A_POD))],
];

/** Levels that last from 5 to 25 syncs. With `ramps`, each is reached by stairs of three syncs. */
function loadOf({ int, chance }, seconds, ramps) {
  const parts = [{ at: 0, pods: int(150, 500) / 100 }];
  for (let at = int(8, 15); at < seconds; at += int(5, 25)) {
    const [from, to] = [parts.at(-1).pods, int(60, chance(0.5) ? 600 : 1800) / 100];
    const stairs = ramps ? 3 : 1;
    for (let stair = 1; stair <= stairs; stair++)
      parts.push({ at: (at += 3), pods: from + ((to - from) * stair) / stairs });
  }
  return parts;
}

/** `counts` is by group: `steps` and `ramps` are on cpu and memory, and `custom` has steps. */
export function scenariosFor(seed, counts, seconds) {
  const groups = Object.entries(counts).flatMap(([group, count]) => times(count, () => group));
  return groups.map((group, index) => {
    const random = seeded(seed * 1000 + index);
    const { int, chance, pick } = random;
    const percent = pick([40, 50, 60, 70, 80]);
    const periods = [3, 5, 7];
    const behavior = chance(0.6)
      ? {
          scaleUp: randomRules(random, { windows: [0, 0, 0, 4], periods }),
          scaleDown: randomRules(random, { windows: [0, 4, 6, 10], periods }),
        }
      : undefined;
    const min = int(1, 3);
    return {
      name: 'web',
      namespace: `run${seed}-${index}`,
      group,
      percent,
      min,
      max: int(8, 20),
      metrics: pick(group === 'custom' ? CUSTOM_KINDS : RESOURCE_KINDS)(percent),
      behavior,
      template: { requests: REQUESTS },
      pods: busy(min + int(0, 2), '1m', { requests: REQUESTS }),
      startup: pick([0, 500, 1500, 2500]),
      load: loadOf(random, seconds, group === 'ramps'),
    };
  });
}

/** Shares the load out among the Ready pods, for the controller and for cAdvisor's counters. */
function spread(plane, kubelet, workload, elapsed, passed) {
  const { scenario, pods } = workload;
  const load = scenario.load.findLast(({ at }) => at * 1000 <= elapsed).pods;
  const ready = pods.filter((pod) => pod.ready);
  const millicores = Math.round((load * scenario.percent * 10) / ready.length);
  for (const pod of pods) {
    pod.created ??= Date.now();
    if (pod.ready) pod.readySince ??= Date.now();
    pod.cpuSeconds = (pod.cpuSeconds ?? 0) + (pod.ready ? (millicores * passed) / 1e6 : 0);
  }
  kubelet.measure(scenario, { cpu: `${millicores}m`, memory: '10Mi' });
  const total = Math.round(load * A_POD);
  const share = (pod) => ({
    pod: pod.object.metadata,
    value: String(Math.round(total / ready.length)),
  });
  plane.adapter.values.set(`${scenario.namespace}/requests`, ready.map(share));
  plane.adapter.values.set(`${scenario.namespace}/queue`, [{ value: String(total) }]);
}

function asExported({ hpa, replicas, pods }) {
  const podOf = ({ object: { metadata }, created, readySince, cpuSeconds = 0 }) => ({
    name: metadata.name,
    owner: metadata.ownerReferences[0],
    created: created ?? Date.now(),
    readySince,
    containers: [{ name: 'app', requests: REQUESTS, cpuSeconds, memory: numberOf('10Mi') }],
  });
  return { hpa, replicas, pods: pods.map(podOf) };
}

function jobsFor(port, profile) {
  return ['state', 'cadvisor'].map((exporter) => ({
    job_name: exporter,
    scrape_interval: SCRAPE_INTERVAL,
    scrape_timeout: SCRAPE_INTERVAL,
    metrics_path: `/${profile}/${exporter}`,
    static_configs: [{ targets: [`127.0.0.1:${port}`] }],
    metric_relabel_configs:
      profile === 'minimal'
        ? [{ source_labels: ['__name__'], regex: MINIMAL_PROFILE, action: 'keep' }]
        : [],
  }));
}

/** By namespace, what the metrics asked for at each sync that rescaled. A status does not say. */
function proposalsIn(log) {
  const [latest, atRescales] = [new Map(), new Map()];
  for (const line of log.split('\n')) {
    const proposed =
      /"Proposing desired replicas".* desiredReplicas=(\d+).*Deployment\/(.*)\//.exec(line);
    if (proposed) latest.set(proposed[2], Number(proposed[1]));
    const [, namespace] = /"Successfully rescaled".* HPA="(.*?)\//.exec(line) ?? [];
    if (namespace)
      atRescales.set(namespace, [...(atRescales.get(namespace) ?? []), latest.get(namespace)]);
  }
  return atRescales;
}

/**
 * Returns a Prometheus for each profile, and by namespace the truth: the status and proposal of each
 * sync that rescaled, and the desired counts that each profile's scrapes saw.
 */
export async function scrapedRun(plane, scenarios, seconds) {
  await stage(plane, ...scenarios);
  const kubelet = await new Kubelet(plane, scenarios).start();
  const workloads = [...kubelet.workloads.values()];
  for (const workload of workloads)
    Object.assign(workload, { rescales: [], seen: { full: [], minimal: [] } });
  for (const hpa of (await plane.api.get(ALL_HPAS)).items)
    Object.assign(kubelet.workloads.get(keyOf(hpa.metadata)) ?? {}, { hpa });
  const stopWatching = await plane.api.watch(ALL_HPAS, ({ object }) => {
    const workload = object.spec && kubelet.workloads.get(keyOf(object.metadata));
    if (!workload) return;
    workload.hpa = object;
    const { status } = object;
    if (status?.conditions?.some(({ reason }) => reason === 'SucceededRescale'))
      workload.rescales.push({ time: Date.now(), status });
  });

  let [start, last] = [Infinity, Date.now()];
  const tick = () => {
    const now = Date.now();
    for (const workload of workloads)
      spread(plane, kubelet, workload, Math.max(0, now - start), now - last);
    last = now;
  };
  const ticking = setInterval(tick, TICK);
  const exporters = http.createServer(({ url }, response) => {
    const [, profile, exporter] = url.split('/');
    tick();
    if (exporter === 'state')
      for (const { seen, hpa } of workloads)
        seen[profile].push({ time: Date.now(), desired: hpa.status?.desiredReplicas });
    const exported = workloads.map(asExported);
    // Only cAdvisor dates its samples.
    response.end(
      exporter === 'state'
        ? exposition(exported.flatMap(kubeStateMetrics))
        : exposition(exported.flatMap(cadvisor), last),
    );
  });
  const port = await listen(exporters);
  const [full, minimal] = await Promise.all(
    ['full', 'minimal'].map((profile) => MetricStore.prometheus({ jobs: jobsFor(port, profile) })),
  );
  const isScraped = () => Object.values(workloads[0].seen).every(({ length }) => length > 2);
  await until('the first scrapes', isScraped);

  start = Date.now();
  plane.startController(SETTINGS, [], { vmodule: 'horizontal=4' });
  await sleep(seconds * 1000);
  const end = Date.now();
  // The last changes are explained with the scrapes that follow them.
  await sleep(5000);
  await plane.stopController();
  clearInterval(ticking);
  exporters.close().closeAllConnections();
  stopWatching();
  await kubelet.stop();
  const proposals = proposalsIn(plane.log('kube-controller-manager'));
  const truth = Object.fromEntries(
    workloads.map(({ scenario, rescales, seen }) => [
      scenario.namespace,
      { scenario, rescales, seen, proposals: proposals.get(scenario.namespace) ?? [] },
    ]),
  );
  return { stores: { full, minimal }, start, end, truth };
}
