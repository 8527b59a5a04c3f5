import type { Metric } from '../kube/metric.ts';
import type { Period } from '../util/period.ts';
import { MINUTE } from '../util/time.ts';

/** One value for each scrape, and NaN where the series had none. */
export type Column = Float64Array;

/** Levels are in the unit of the metric's target: whole percent, or milli-units. */
export interface ScrapedMetric {
  metric: Metric;
  /** NaN while the metric was not in the spec. Absent if only today's target is known. */
  target?: Column;
  /** The level in the controller's status. */
  reported?: Column;
  /** The level by cAdvisor. */
  measured?: Column;
  /** In milli-units: the Ready pods' usage by cAdvisor, or the value by KEDA. */
  total?: Column;
  /** How many pods that usage is of. */
  measuredPods?: Column;
}

/** What Prometheus kept of one HPA and its workload, lined up by the scrapes of the HPA. */
export interface Scraped {
  times: Float64Array;
  interval: number;
  /** How often cAdvisor is scraped, if its values were needed. */
  usageInterval?: number;
  min?: Column;
  max?: Column;
  /** The count that the last sync found, and the one that it left. */
  current?: Column;
  desired: Column;
  /** The AbleToScale, ScalingLimited and ScalingActive conditions, as 1 or 0. */
  able?: Column;
  limited?: Column;
  active?: Column;
  /** The workload's `spec.replicas` and Ready pods. */
  replicas?: Column;
  ready?: Column;
  metrics: ScrapedMetric[];
  /** Other workloads that it scaled for part of the time. Their counts are not among these. */
  formerTargets?: string[];
  /** The series that would have told more. */
  missing: string[];
}

/** A longer silence than this many intervals is a hole. One failed scrape is not. */
export const HOLE_INTERVALS = 2.5;
/** Prometheus itself takes a series for gone after this long. */
const LONGEST_INTERVAL = 5 * MINUTE;

export function valueAt(column: Column | undefined, index: number): number | undefined {
  const value = column?.[index];
  return value === undefined || Number.isNaN(value) ? undefined : value;
}

/** Only then does a metric without a reported value fail. Otherwise the series may not have been kept. */
export function showsFailures({ active, metrics }: Scraped, index: number): boolean {
  return (
    valueAt(active, index) === 0 ||
    metrics.some(({ reported }) => valueAt(reported, index) !== undefined)
  );
}

type Timing = Pick<Scraped, 'times' | 'interval'>;

const gapBefore = (times: Float64Array, index: number): number =>
  (times[index] ?? NaN) - (times[index - 1] ?? NaN);

/** The interval may have been another for part of the time, so a silence is also held against those beside it. */
export function isAfterHole({ times, interval }: Timing, index: number): boolean {
  const gap = gapBefore(times, index);
  if (!(gap > HOLE_INTERVALS * interval)) return false;
  const isUsual = (way: number) =>
    [1, 2].every((steps) => gap <= HOLE_INTERVALS * gapBefore(times, index + way * steps));
  return gap > LONGEST_INTERVAL || !(isUsual(-1) || isUsual(1));
}

/** The stretches between two scrapes that are holes. */
export function holesIn(timing: Timing): Period[] {
  return Array.from(timing.times).flatMap((end, index) =>
    isAfterHole(timing, index) ? { start: timing.times[index - 1] ?? end, end } : [],
  );
}

/** By resource, in cores or bytes. */
export type Amounts = Partial<Record<string, number>>;

export interface ScrapedContainer {
  name: string;
  requests: Amounts;
  limits: Amounts;
  usage: Amounts;
}

/** One pod at one moment. What is undefined had no series. */
export interface ScrapedPod {
  name: string;
  owner: { kind: string; name: string };
  phase?: string;
  isReady?: boolean;
  isTerminating: boolean;
  startedAt?: number;
  readySince?: number;
  containers: ScrapedContainer[];
}
