// The pods of some workloads at one moment.
import type { Hpa } from '../../kube/hpa.ts';
import type { Amounts, ScrapedContainer, ScrapedPod } from '../../snapshot/scraped.ts';
import { groupBy, unique } from '../../util/lists.ts';
import { SECOND } from '../../util/time.ts';
import type { Archive } from './archive.ts';
import type { ByWorkload } from './owners.ts';
import { CONTAINER, PHASE, POD, READY, REQUESTS, type PodQueries } from './pod-queries.ts';
import { equals } from './promql.ts';
import { labelOf, type Row } from './rows.ts';

const podIn = (row: Row): string => `${labelOf(row, 'namespace')}/${labelOf(row, 'pod')}`;
const numberIn = ([row]: Row[]): number | undefined => row?.values[0];
const timeIn = (rows: Row[]): number | undefined =>
  rows.length > 0 ? (numberIn(rows) ?? 0) * SECOND : undefined;

function containersIn(
  rows: Record<'requests' | 'limits' | 'cpu' | 'memory', Row[]>,
): ScrapedContainer[] {
  const names = unique(
    Object.values(rows).flatMap((some) => some.map((row) => labelOf(row, 'container'))),
  ).sort();
  return names.map((name) => {
    const own = (some: Row[]) => some.filter((row) => labelOf(row, 'container') === name);
    const amounts = (some: Row[]): Amounts =>
      Object.fromEntries(own(some).map((row) => [labelOf(row, 'resource'), row.values[0]]));
    const usage = { cpu: numberIn(own(rows.cpu)), memory: numberIn(own(rows.memory)) };
    return { name, requests: amounts(rows.requests), limits: amounts(rows.limits), usage };
  });
}

export async function readPodsAt(
  { prometheus }: Archive,
  queries: PodQueries,
  byWorkload: ByWorkload,
  time: number,
): Promise<(hpa: Hpa) => ScrapedPod[]> {
  const byPod = async (query: string) => {
    const found = groupBy(await prometheus.instant(query, time), podIn);
    return (pod: Row) => found.get(podIn(pod)) ?? [];
  };
  const ofPod = (suffix: string) => queries.state(`kube_pod_${suffix}`, POD);
  // Of init containers only sidecars count, and only they still use anything.
  const resources = (family: string) => {
    const of = (name: string) =>
      queries.state(name, `${CONTAINER},resource`, ['resource=~"cpu|memory"']);
    return `${of(family)} or (${of(family.replace('pod_', 'pod_init_'))} and on(${CONTAINER})(${queries.usage('memory')} or ${queries.usage('cpu')}))`;
  };
  const [owners, phase, ready, readySince, started, deleted, requests, limits, cpu, memory] =
    await Promise.all([
      prometheus.instant(queries.owners(), time).then(byWorkload),
      byPod(`${queries.state(PHASE, `${POD},phase`)}==1`),
      byPod(queries.state(READY, POD, [equals('condition', 'true')])),
      byPod(ofPod('status_ready_time')),
      byPod(`${ofPod('start_time')} or ${ofPod('created')}`),
      byPod(ofPod('deletion_timestamp')),
      byPod(resources(REQUESTS)),
      byPod(resources('kube_pod_container_resource_limits')),
      byPod(queries.usage('cpu')),
      byPod(queries.usage('memory')),
    ]);
  return (hpa) =>
    owners(hpa).map((pod) => ({
      name: labelOf(pod, 'pod'),
      owner: { kind: labelOf(pod, 'owner_kind'), name: labelOf(pod, 'owner_name') },
      phase: phase(pod)[0]?.labels.phase,
      isReady: ready(pod).length > 0 ? numberIn(ready(pod)) === 1 : undefined,
      isTerminating: deleted(pod).length > 0,
      startedAt: timeIn(started(pod)),
      readySince: timeIn(readySince(pod)),
      containers: containersIn({
        requests: requests(pod),
        limits: limits(pod),
        cpu: cpu(pod),
        memory: memory(pod),
      }),
    }));
}
