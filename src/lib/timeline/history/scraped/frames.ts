// Each scrape of an HPA as one record, with the spec of that time.
import type { Hpa } from '../../../kube/hpa.ts';
import { isSharedTotal, type Metric } from '../../../kube/metric.ts';
import {
  isAfterHole,
  showsFailures,
  valueAt,
  type Column,
  type Scraped,
  type ScrapedMetric,
} from '../../../snapshot/scraped.ts';
import type { Level } from '../past.ts';

export interface ScrapedLevel extends Level {
  /** From the controller's status, and so of its last sync. Else from cAdvisor or KEDA. */
  isReported: boolean;
  /** How many pods it is the average of, where that is known. */
  pods?: number;
}

export interface Frame {
  time: number;
  isAfterHole: boolean;
  /** The same object for as long as the spec stays the same. */
  hpa: Hpa;
  /** The count that the last sync found, and the one that it left. */
  current: number;
  desired: number;
  /** The workload's own counts. */
  replicas?: number;
  ready?: number;
  isLimited?: boolean;
  isActive?: boolean;
  /** The controller could not read or set the scale, so the rest of the status is of an earlier sync. */
  isStuck: boolean;
  levels: ScrapedLevel[];
  /** The metrics that the status had no value for, though it has at other times. */
  failing: Metric[];
}

const NONE: Metric[] = [];

function flagAt(column: Column | undefined, index: number): boolean | undefined {
  const value = valueAt(column, index);
  return value === undefined ? undefined : value === 1;
}

/** A spec, and the columns of each of its metrics. */
interface Spec {
  hpa: Hpa;
  columns: ScrapedMetric[];
}

function specAt(
  today: Hpa,
  { min, max, metrics }: Scraped,
  index: number,
  before: Spec | undefined,
): Spec {
  const scraped = metrics.filter(({ target }) => !target || valueAt(target, index) !== undefined);
  // No HPA is without a metric: that scrape lost the series, or they were not kept yet.
  const columns =
    scraped.length > 0
      ? scraped
      : (before?.columns ?? metrics.filter(({ metric }) => today.metrics.includes(metric)));
  const hpa = {
    ...today,
    minReplicas: valueAt(min, index) ?? (before?.hpa ?? today).minReplicas,
    maxReplicas: valueAt(max, index) ?? (before?.hpa ?? today).maxReplicas,
    metrics: columns.map(({ metric, target }) => ({
      ...metric,
      target: BigInt(valueAt(target, index) ?? metric.target),
    })),
  };
  const keepsMetrics = before && scraped.length === 0;
  return { hpa: keepsMetrics ? { ...hpa, metrics: before.hpa.metrics } : hpa, columns };
}

function levelAt(
  metric: Metric,
  { reported, measured, measuredPods, total }: ScrapedMetric,
  index: number,
  sharers: number,
): ScrapedLevel | undefined {
  const share = isSharedTotal(metric) ? Math.max(1, sharers) : undefined;
  const stated = valueAt(reported, index);
  // A total over no replicas is reported as a huge negative number.
  if (stated !== undefined)
    return stated < 0 ? undefined : { metric, value: stated, isReported: true };
  const value = measuredPods ? valueAt(measured, index) : valueAt(total, index);
  if (value === undefined || !Number.isFinite(value)) return undefined;
  return {
    metric,
    value: Math.max(0, value / (share ?? 1)),
    isReported: false,
    pods: share ?? valueAt(measuredPods, index),
  };
}

/** A metric that fails all the time has no series at all, like one that is not kept. A failed sync tells them apart. */
function failsAt(scraped: Scraped, { reported }: ScrapedMetric, index: number): boolean {
  if (reported) return valueAt(reported, index) === undefined && showsFailures(scraped, index);
  const othersWork = scraped.metrics.some((other) => valueAt(other.reported, index) !== undefined);
  return othersWork && valueAt(scraped.active, index) === 0;
}

export function framesOf(today: Hpa, scraped: Scraped): Frame[] {
  const { times } = scraped;
  const specColumns = [scraped.min, scraped.max, ...scraped.metrics.map(({ target }) => target)];
  const frames: Frame[] = [];
  let spec: Spec | undefined;
  for (let index = 0; index < times.length; index++) {
    if (!spec || specColumns.some((column) => !Object.is(column?.[index], column?.[index - 1])))
      spec = specAt(today, scraped, index, spec);
    const { hpa, columns } = spec;
    const time = times[index] ?? 0;
    const desired = valueAt(scraped.desired, index) ?? 0;
    const current = valueAt(scraped.current, index) ?? desired;
    const isActive = flagAt(scraped.active, index);
    const isStuck = flagAt(scraped.able, index) === false;
    const levels: ScrapedLevel[] = [];
    let failing = NONE;
    hpa.metrics.forEach((metric, place) => {
      const own = isStuck ? undefined : columns[place];
      const isFailing = own !== undefined && failsAt(scraped, own, index);
      const level = own && !isFailing && levelAt(metric, own, index, current);
      if (level) levels.push(level);
      if (isFailing) failing = [...failing, metric];
    });
    frames.push({
      time,
      isAfterHole: isAfterHole(scraped, index),
      hpa,
      current,
      desired,
      replicas: valueAt(scraped.replicas, index),
      ready: valueAt(scraped.ready, index),
      isLimited: flagAt(scraped.limited, index),
      isActive,
      isStuck,
      // Before 1.29 a failed sync leaves the values of the last good one.
      levels: isActive === false && failing === NONE ? [] : levels,
      failing,
    });
  }
  return frames;
}

/** Some metric has no series, so it may have asked for more than those that have. */
export function isPartial({ hpa, levels, failing }: Frame): boolean {
  return levels.length + failing.length < hpa.metrics.length;
}

/** The scrapes at these distances from one, as far as no hole lies between. */
export function neighbours(frames: Frame[], index: number, offsets: number[]): number[] {
  return offsets
    .map((offset) => index + offset)
    .filter((other) => {
      const between = frames.slice(Math.min(index, other) + 1, Math.max(index, other) + 1);
      return frames[other] && !between.some((frame) => frame.isAfterHole);
    });
}
