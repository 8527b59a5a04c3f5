// Asks of pods and of KEDA what the series of the HPAs and workloads have left open.
import { scaledObjectName } from '../../kube/hpa.ts';
import { isResourceMetric } from '../../kube/metric.ts';
import { showsFailures, type Column, type Scraped } from '../../snapshot/scraped.ts';
import { unique } from '../../util/lists.ts';
import { MINUTE, SECOND } from '../../util/time.ts';
import type { Archive } from './archive.ts';
import { noteMissing, type Reading } from './entry.ts';
import { REPORTED } from './hpa-series.ts';
import { KEDA_VALUE, readKedaValues } from './keda-series.ts';
import { readOwners } from './owners.ts';
import { OWNER, PodQueries, READY, REQUESTS, USAGE } from './pod-queries.ts';
import { readReadyPods, readUsage, type PodSource } from './pod-series.ts';
import { columnOf, type Row } from './rows.ts';

/** A new HPA has no status yet, and a sync that corrects the count reports no value. */
const USUAL_UNREPORTED_SCRAPES = 10;

/** The controller's values were kept for only part of the time, or not at all. */
function lacksReports(scraped: Scraped): boolean {
  if (scraped.metrics.some(({ reported }) => reported && !reported.includes(NaN))) return false;
  const unreported = scraped.times.filter(
    (_, index) => scraped.able?.[index] !== 0 && !showsFailures(scraped, index),
  );
  return unreported.length > USUAL_UNREPORTED_SCRAPES;
}

export async function readUsageColumns(
  archive: Archive,
  { entries, probeAt, loadStep }: Reading,
): Promise<void> {
  const interval = Math.min(...entries.map(({ scraped }) => scraped.interval));
  const step = loadStep ?? Math.max(SECOND, Math.round(interval / SECOND) * SECOND);
  // Each step falls just after a scrape.
  const first = Math.min(...entries.map(({ scraped }) => scraped.times[0] ?? Infinity));
  const steps = { start: first + (loadStep ? 0 : step / 10), end: probeAt + step - 1 };
  const read = (query: string) =>
    archive.prometheus.stepped(query, steps, step, 2 * entries.length);
  const align =
    ({ times }: Scraped) =>
    (row: Row): Column | undefined =>
      columnOf([row], times, 0, step - 1);

  const open = entries.flatMap(({ hpa, scraped }) => {
    const isPatchy = loadStep === undefined && lacksReports(scraped);
    if (isPatchy) noteMissing(scraped, REPORTED);
    return scraped.metrics
      .filter(({ reported }) => loadStep !== undefined || isPatchy || !reported)
      .map((each) => ({ hpa, scraped, each, isReported: each.reported && !isPatchy }));
  });
  const ofResources = open.filter(
    ({ each: { metric } }) => isResourceMetric(metric) && USAGE[metric.name],
  );
  const ofKeda = open.filter(
    ({ hpa, each, isReported }) =>
      !isReported && each.metric.type === 'External' && scaledObjectName(hpa),
  );
  const lackReady = entries.filter(({ scraped }) => !scraped.ready);

  const fillKeda = async () => {
    const rowsOf = await readKedaValues(
      archive,
      read,
      unique(ofKeda.map(({ hpa }) => hpa)),
      probeAt,
    );
    for (const { hpa, scraped, each } of ofKeda) {
      each.total = rowsOf(hpa, each.metric)
        .map(align(scraped))[0]
        ?.map((value) => value * 1000);
      if (!each.total) noteMissing(scraped, KEDA_VALUE);
    }
  };
  const fillReady = async (source: PodSource) => {
    if (lackReady.length === 0) return;
    const readyOf = await readReadyPods(source);
    for (const { hpa, scraped } of lackReady) {
      scraped.ready = readyOf(hpa, align(scraped));
      if (!scraped.ready) noteMissing(scraped, `${READY} or ${OWNER}`);
    }
  };
  const fillUsage = async (source: PodSource, resource: string) => {
    const same = ofResources.filter(({ each }) => each.metric.name === resource);
    const withRequests =
      loadStep === undefined && same.some(({ each }) => each.metric.targetType === 'Utilization');
    const usageOf = await readUsage(source, resource, withRequests);
    for (const { hpa, scraped, each } of same) {
      scraped.usageInterval = source.queries.usageInterval;
      Object.assign(each, usageOf(hpa, each.metric, align(scraped)));
      if (!each.total) noteMissing(scraped, `${USAGE[resource] ?? ''} or ${OWNER}`);
      else if (!each.measured && withRequests) noteMissing(scraped, REQUESTS);
    }
  };
  const fillFromPods = async () => {
    const hpas = unique([...ofResources, ...lackReady].map(({ hpa }) => hpa));
    if (hpas.length === 0) return;
    const scraping = loadStep ? (archive.hpaLayout.interval ?? MINUTE) : interval;
    const [queries, byWorkload] = await Promise.all([
      PodQueries.for(archive, hpas, scraping, probeAt),
      readOwners(archive, hpas),
    ]);
    const source = { queries, byWorkload, step, read };
    const resources = unique(ofResources.map(({ each }) => each.metric.name));
    await Promise.all([
      fillReady(source),
      ...resources.map((resource) => fillUsage(source, resource)),
    ]);
  };
  await Promise.all([fillKeda(), fillFromPods()]);
}
