// Scrapes that a test writes out, with no autoscaler behind them.
import { cpu, hpaOf, workloadOf } from '../../support/objects.js';
import { times } from '../../support/random.js';
import { listFile, plugin, succeed } from '../../support/run.js';
import { validated } from '../../support/schema.js';
import { cadvisor, kubeStateMetrics } from './exporters.js';
import { MINUTE, Scraper } from './filled-days.js';
import { END, iso } from './past-service.js';

const INTERVAL = 30_000;
const REQUESTS = { cpu: '1', memory: '1Gi' };
const CURRENT = { Utilization: 'averageUtilization', AverageValue: 'averageValue', Value: 'value' };
let made = 0;

function statusOf([{ type, ...sources }], state) {
  const { current, desired = current, level, limited = false, active = current > 0 } = state;
  const [[key, { target, ...source }]] = Object.entries(sources);
  const reported = { ...source, current: { [CURRENT[target.type]]: String(Math.floor(level)) } };
  return {
    currentReplicas: current,
    desiredReplicas: desired,
    currentMetrics: level === undefined ? [] : [{ type, [key]: reported }],
    conditions: [
      { type: 'AbleToScale', status: state.able === false ? 'False' : 'True' },
      { type: 'ScalingActive', status: active ? 'True' : 'False' },
      { type: 'ScalingLimited', status: limited ? 'True' : 'False' },
    ],
  };
}

/** Each pod uses `level` percent of its requests. A sidecar is only in the way. */
function podsOf({ kind = 'Deployment' }, state, cpuSeconds) {
  const { current, desired = current, replicas = desired, level = 0 } = state;
  const { ready = Math.min(current, replicas) } = state;
  const ownsPods = kind === 'StatefulSet' || kind === 'Widget';
  return times(replicas, (index) => {
    cpuSeconds[index] = (cpuSeconds[index] ?? 0) + (level / 100) * (INTERVAL / 1000);
    const memory = (level / 100) * 2 ** 30;
    return {
      name: `web-${index}`,
      owner: ownsPods ? { kind, name: 'web' } : { kind: 'ReplicaSet', name: 'web-5d8f7c' },
      created: END - 180 * MINUTE,
      readySince: index < ready ? END - 179 * MINUTE : undefined,
      containers: [
        { name: 'app', requests: REQUESTS, cpuSeconds: cpuSeconds[index], memory },
        { name: 'sidecar', requests: { cpu: '4', memory: '1' }, cpuSeconds: 0, memory: 0 },
      ],
    };
  });
}

function kedaRows({ namespace, metrics }, { keda }) {
  if (keda === undefined) return [];
  const labels = `namespace="keda",exported_namespace="${namespace}",scaledObject="orders",metric="${metrics[0].external.metric.name}"`;
  return [[`keda_scaler_metrics_value{${labels}}`, keda]];
}

/**
 * The history of a script of `[minutes, state]`. A state has the status's `current`, and may have its
 * `desired`, `level`, `able`, `limited` and `active`, the workload's `replicas` and `ready`, `keda`, and
 * in `spec` what the scenario was then.
 */
export async function scripted(store, given, script, traps = []) {
  return (await scriptedService(store, given, script, traps)).history();
}

export async function scriptedService(store, given, script, traps = []) {
  const scenario = { name: 'web', namespace: `script-${made++}`, metrics: [cpu(50)], ...given };
  const states = script.flatMap(([minutes, state]) =>
    times((minutes * MINUTE) / INTERVAL, () => state),
  );
  const [scraper, cpuSeconds, start] = [new Scraper(), [], END - states.length * INTERVAL];
  states.forEach((state, index) => {
    const pods = podsOf(scenario, state, cpuSeconds);
    const hpa = hpaOf({ ...scenario, ...state.spec, status: statusOf(scenario.metrics, state) });
    const workload = { hpa, replicas: pods.length, pods };
    scraper.scrape(start + index * INTERVAL, [
      ...kubeStateMetrics(workload),
      ...cadvisor(workload),
      ...kedaRows(scenario, state),
    ]);
  });
  await store.write(traps.reduce((series, trap) => trap(series), [...scraper.series.values()]));
  const items = [hpaOf(scenario), workloadOf({ template: { requests: REQUESTS }, ...scenario })];
  const file = listFile(items);
  const ask = async (command, ...flags) => {
    const args = [command, 'web', '-f', file, '--prometheus', store.url, '-o', 'json', ...flags];
    return validated(JSON.parse(await succeed(plugin(args)))).items[0];
  };
  return {
    run: (...args) => plugin([...args, '-f', file, '--prometheus', store.url]),
    history: () => ask('history', '--since', iso(start), '--until', iso(END)),
    explain: (minutes) => ask('explain', '--at', iso(start + minutes * MINUTE)),
  };
}
