import type { Metric } from '../kube/metric.ts';
import { demandKey, type Load, type Series } from '../snapshot/load.ts';
import { isPerPodDemand } from './demand.ts';

/** The load with that many times the traffic. One pod's memory is not traffic, and stays. */
export function multiplied(load: Load, metrics: Metric[], factor: number): Load {
  if (factor === 1) return load;
  const kept = metrics.filter(isPerPodDemand).map(demandKey);
  // Rounded, because 100 x 1.1 is a hair over 110 and would count as 111.
  const scaled = (value: number): number => Number((value * factor).toPrecision(14));
  const series = [...load.series].map(([key, { times, values }]): [string, Series] => [
    key,
    { times, values: kept.includes(key) ? values : values.map(scaled) },
  ]);
  return { ...load, series: new Map(series) };
}
