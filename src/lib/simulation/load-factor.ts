import type { Metric } from '../kube/metric.ts';
import { demandKey, withoutDust, type Load, type Series } from '../snapshot/load.ts';
import { isPerPodDemand } from './demand.ts';

/** The load with that many times the traffic. One pod's memory is not traffic, and stays. */
export function multiplied(load: Load, metrics: Metric[], factor: number): Load {
  if (factor === 1) return load;
  const kept = metrics.filter(isPerPodDemand).map(demandKey);
  const scaled = (value: number): number => withoutDust(value * factor);
  const series = [...load.series].map(([key, { times, values }]): [string, Series] => [
    key,
    { times, values: kept.includes(key) ? values : values.map(scaled) },
  ]);
  return { ...load, series: new Map(series) };
}
