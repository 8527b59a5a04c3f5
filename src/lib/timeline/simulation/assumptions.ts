import { podRequest } from '../../decision/requests.ts';
import { isPerPod, metricLabel, type Metric } from '../../model/metric.ts';
import { formatAmount } from '../../model/quantity.ts';
import { formatDuration } from '../../model/time.ts';
import { capitalize, count, listOf } from '../../model/words.ts';
import { isPerPodDemand } from './demand.ts';
import type { Conditions } from './run.ts';

export interface Provenance {
  startup: string;
  /** The metrics that the load lacks, and that are held at today's demand. */
  steady: Metric[];
}

/** What the model takes for granted, in sentences. */
export function assumptionsOf(
  metrics: Metric[],
  { replicas, startup, podSpec, settings }: Conditions,
  from: Provenance,
): string[] {
  const named = (some: Metric[]): string => listOf(some.map(metricLabel), 9);
  const shared = metrics.filter((metric) => isPerPod(metric) && !isPerPodDemand(metric));
  const outside = metrics.filter((metric) => !isPerPod(metric));
  const requests = metrics.flatMap((metric) => {
    const request =
      metric.targetType === 'Utilization' && podRequest(podSpec, metric, settings.rules);
    return typeof request === 'bigint'
      ? `${formatAmount(request, metric.unit)} ${metricLabel(metric)}`
      : [];
  });
  return [
    `It starts with ${count(replicas, 'Ready pod')}${requests.length > 0 ? ` requesting ${listOf(requests)}` : ''} and a new HPA, and syncs every ${formatDuration(settings.syncPeriod)}.`,
    `New pods are Ready after ${formatDuration(startup)} (${from.startup}).`,
    shared.length > 0 && `Demand for ${named(shared)} spreads evenly over the Ready pods.`,
    metrics.some(isPerPodDemand) &&
      "Memory is one pod's usage, and does not fall when pods are added.",
    outside.length > 0 && `${capitalize(named(outside))} does not react to the number of pods.`,
    from.steady.length > 0 && `The load has no ${named(from.steady)}, so today's value is held.`,
    settings.approximation,
  ].filter((sentence) => typeof sentence === 'string');
}
