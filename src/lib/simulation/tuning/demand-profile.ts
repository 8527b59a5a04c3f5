// How the demand of a load is spread, in pods' worth.
import { podRequest } from '../../decision/requests.ts';
import type { Hpa } from '../../kube/hpa.ts';
import type { Metric } from '../../kube/metric.ts';
import { demandKey, type Load } from '../../snapshot/load.ts';
import { highestBy } from '../../util/lists.ts';
import { MINUTE } from '../../util/time.ts';
import { Cursor } from '../cursor.ts';
import { isPerPodDemand } from '../demand.ts';
import type { Setup } from '../setup.ts';

/** Whether the load shows what another count would do to this metric. */
export function fallsWithPods(metric: Metric): boolean {
  return !isPerPodDemand(metric) && metric.targetType !== 'Value';
}

/** The milli-units of one pod's usage that a unit of the metric's target stands for. */
export function perTargetUnit(metric: Metric, { podSpec, settings }: Setup): number {
  if (metric.targetType !== 'Utilization') return 1;
  return Number(podRequest(podSpec, metric, settings.rules)) / 100;
}

export function capacityOf(metric: Metric, { capacity }: Setup): number {
  return capacity.find((each) => demandKey(each.metric) === demandKey(metric))?.amount ?? Infinity;
}

/** For each minute: how many pods at their target the demand of these metrics amounts to. */
export function podsAtTarget(metrics: Metric[], setup: Setup): Float64Array {
  const pods = new Float64Array(Math.ceil(setup.load.duration / MINUTE));
  for (const metric of metrics.filter(fallsWithPods)) {
    const demand = new Cursor(setup.load, metric);
    const each = Number(metric.target) * perTargetUnit(metric, setup);
    pods.forEach((most, minute) => {
      pods[minute] = Math.max(most, demand.at(minute * MINUTE) / each);
    });
  }
  return pods;
}

export function quantile(sorted: ArrayLike<number>, share: number): number {
  return sorted[Math.floor(share * (sorted.length - 1))] ?? 0;
}

/** The metric that asks for the most pods over the load. */
export function leadingMetric({ metrics }: Hpa, setup: Setup): Metric | undefined {
  return highestBy(metrics.filter(fallsWithPods), (metric) =>
    podsAtTarget([metric], setup).reduce((total, pods) => total + pods, 0),
  );
}

/** How close a metric's values are where they are close, since one that repeats may be left out. */
export function stepOf({ series }: Load, metric: Metric): number {
  const { times = [] } = series.get(demandKey(metric)) ?? {};
  const gaps = Float64Array.from(times.slice(1), (time, index) => time - (times[index] ?? 0));
  return quantile(gaps.sort(), 0.1);
}
