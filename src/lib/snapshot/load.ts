import { isResourceMetric, metricQuery, type Metric } from '../kube/metric.ts';

/** Values in milli-units, each in force from its time (milliseconds from the start) until the next. */
export interface Series {
  times: number[];
  values: number[];
}

export interface Load {
  duration: number;
  /** By `demandKey`. */
  series: Map<string, Series>;
}

/** Metrics that differ only in their target share a demand. */
export function demandKey(metric: Metric): string {
  return isResourceMetric(metric)
    ? `${metric.name} ${metric.container ?? ''}`
    : metricQuery(metric, '');
}
