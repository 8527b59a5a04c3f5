// Days of series, made up in seconds. The autoscaler here is a few lines of arithmetic for one cpu
// target and no `behavior`, and shares no code with the product.
import { cpu, hpaOf, workloadOf } from '../../support/objects.js';
import { cadvisor, kubeStateMetrics, labelsOf, numberOf } from './exporters.js';
import { STALE } from './prometheus.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
const SYNC = 15_000;
const WINDOW = 5 * MINUTE;

class Service {
  pods = [];
  made = 0;
  revision = '5d8f7c';
  recommendations = [];
  /** What really happened: `{ time, from, to, reason }`. */
  rescales = [];

  constructor(scenario, start) {
    Object.assign(
      this,
      { min: 2, max: 10, target: 50, request: '1', startup: 20_000, kind: 'Deployment' },
      scenario,
    );
    this.replicas ??= this.min;
    this.converge(start - HOUR);
  }

  get hpa() {
    const { name, namespace, kind, min, max, target, status } = this;
    return hpaOf({ name, namespace, kind, min, max, metrics: [cpu(target)], status });
  }

  /** The HPA and its workload as they are at the end, for -f or a cluster. */
  get manifests() {
    const { name, namespace, kind, replicas, request } = this;
    const { status, ...hpa } = this.hpa;
    return [
      hpa,
      workloadOf({ name, namespace, kind, replicas, template: { requests: { cpu: request } } }),
    ];
  }

  newPod(created) {
    const isNumbered = this.kind === 'StatefulSet';
    const owner = isNumbered
      ? { kind: this.kind, name: this.name }
      : { kind: 'ReplicaSet', name: `${this.name}-${this.revision}` };
    const containers = [
      { name: 'app', requests: { cpu: this.request }, cpuSeconds: 0, memory: 2 ** 27, restarts: 0 },
    ];
    return {
      name: `${owner.name}-${isNumbered ? this.pods.length : `p${this.made++}`}`,
      owner,
      created,
      containers,
    };
  }

  converge(time) {
    this.pods.splice(this.replicas);
    while (this.pods.length < this.replicas) this.pods.push(this.newPod(time));
  }

  /** One sync, with this many cores in use. */
  sync(time, cores) {
    const { replicas: current, target, min, max } = this;
    for (const pod of this.pods)
      if (time >= pod.created + this.startup) pod.readySince ??= pod.created + this.startup;
    const ready = this.pods.filter(({ readySince }) => readySince);
    const percentOver = (pods) => Math.floor((100 * cores) / (numberOf(this.request) * pods));
    const level = percentOver(ready.length);
    // On the way up, pods that are starting count as idle.
    const counted = level > target ? current : ready.length;
    const ratio = percentOver(counted) / target;
    const holds = (ratio >= 0.9 && ratio <= 1.1) || (level > target && ratio < 1);
    const recommended = holds ? current : Math.ceil(ratio * counted);
    this.recommendations = [
      ...this.recommendations.filter(({ at }) => time - at < WINDOW),
      { at: time, recommended },
    ];
    const stabilized = Math.max(...this.recommendations.map((each) => each.recommended));
    const desired = Math.max(min, Math.min(stabilized, max, Math.max(2 * current, 4)));

    let reason = desired > current ? 'AboveTarget' : 'BelowTarget';
    if (stabilized !== recommended) reason = 'ScaleDownStabilized';
    if (desired < stabilized) reason = desired === max ? 'TooManyReplicas' : 'ScaleUpLimit';
    if (desired > stabilized) reason = 'TooFewReplicas';
    if (desired !== current) this.rescales.push({ time, from: current, to: desired, reason });
    const averageValue = `${Math.floor((1000 * cores) / ready.length)}m`;
    this.status = {
      currentReplicas: current,
      desiredReplicas: desired,
      currentMetrics: [
        {
          type: 'Resource',
          resource: { name: 'cpu', current: { averageUtilization: level, averageValue } },
        },
      ],
      conditions: [
        { type: 'ScalingActive', status: 'True' },
        { type: 'ScalingLimited', status: desired === stabilized ? 'False' : 'True' },
      ],
    };
    this.replicas = desired;
    this.converge(time);
    const serving = this.pods.filter(({ readySince }) => readySince);
    for (const { containers } of serving)
      containers[0].cpuSeconds += (cores / serving.length) * (SYNC / 1000);
  }
}

/** Gathers scrapes into series, and marks those that end. */
export class Scraper {
  series = new Map();
  live = new Set();

  scrape(time, rows) {
    const seen = new Set();
    for (const [key, value] of rows) {
      if (!this.series.has(key))
        this.series.set(key, { labels: labelsOf(key), times: [], values: [] });
      seen.add(this.add(this.series.get(key), time, value));
    }
    for (const series of this.live) if (!seen.has(series)) this.add(series, time, STALE);
    this.live = seen;
  }

  add(series, time, value) {
    series.times.push(time);
    series.values.push(value);
    return series;
  }
}

/**
 * Runs one service from `start` to `end`, and scrapes it every `interval`.
 * A scenario has `name`, `namespace` and `cores(elapsed)`, and may set any field of `Service`.
 * Its `each(service, elapsed, time)` runs before every sync, to edit the spec or the pods.
 * `offset` is how long after a sync a scrape comes.
 */
export function fill(scenario, { start, end, interval = 30_000, offset = 4000 }) {
  const service = new Service(scenario, start);
  const [state, usage] = [new Scraper(), new Scraper()];
  for (let time = start; time + SYNC <= end; time += SYNC) {
    scenario.each?.(service, time - start, time);
    service.sync(time, scenario.cores(time - start));
    if ((time - start) % interval !== 0) continue;
    const workload = { hpa: service.hpa, replicas: service.replicas, pods: service.pods };
    state.scrape(time + offset, kubeStateMetrics(workload));
    // The counters hold the work up to the next sync.
    usage.scrape(time + SYNC - 1, cadvisor(workload));
  }
  const series = [...state.series.values(), ...usage.series.values()];
  return { series, rescales: service.rescales, manifests: service.manifests };
}

/** A load in steps: `[[minutes, cores], ...]`, repeated. */
export function steps(parts) {
  const length = parts.reduce((total, [minutes]) => total + minutes * MINUTE, 0);
  return (elapsed) => {
    let left = elapsed % length;
    return parts.find(([minutes]) => (left -= minutes * MINUTE) < 0)[1];
  };
}
