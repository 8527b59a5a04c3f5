import { hpaKey, normalizeHpa, type Hpa } from '../../kube/hpa.ts';
import { isResourceMetric, metricsApiGroup } from '../../kube/metric.ts';
import { parseSelector } from '../../kube/selector.ts';
import { DEPLOYMENTS } from '../../kube/target.ts';
import { RESOURCES } from '../../snapshot/collections.ts';
import { aboutMetric, aboutTarget } from '../../snapshot/gap.ts';
import { resolveTarget } from '../../snapshot/inventory.ts';
import { selectHpas, type Selection } from '../../snapshot/selection.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { unique } from '../../util/lists.ts';
import { HOUR, timeOf } from '../../util/time.ts';
import { ApiError } from './api-error.ts';
import { readClusterFacts } from './cluster-facts.ts';
import { readHpas } from './hpas.ts';
import { readMetric, readMetricsApi } from './metrics.ts';
import type { Query } from './paths.ts';
import type { Reader } from './reader.ts';
import { readSurroundings } from './surroundings.ts';
import { readTargets } from './targets.ts';

/** How much a command needs: the HPAs alone, their decisions, or everything around them too. */
export type Depth = 'spec' | 'decision' | 'surroundings';

/** Up to this many HPAs, pods are asked for by selector; beyond it, listed once and indexed. */
export const FEW_HPAS = 8;

/** `scope` is where to list whole; without it, each HPA's pods are asked for by its selector. */
type Scope = { namespace?: string } | undefined;

function podQueries({ store }: Reader, hpas: Hpa[], scope: Scope) {
  return hpas.flatMap((hpa) => {
    const { namespace } = hpa;
    const { scale } = resolveTarget(store, hpa);
    const labelSelector = scale?.selector ?? '';
    if (scale)
      return parseSelector(labelSelector)?.length
        ? { hpa, labelSelector, query: scope ?? { namespace, labelSelector } }
        : [];
    // With the target unreadable, asking only shows which other permissions are missing.
    const denied = store.gap(namespace, aboutTarget(hpa.target))?.permission;
    return denied
      ? { hpa, labelSelector, query: { namespace, labelSelector: 'kubectl-hpa/probe' } }
      : [];
  });
}

/** What may not be listed across the cluster may still be listed in the HPAs' own namespaces. */
async function listFor(
  reader: Reader,
  hpas: Hpa[],
  collection: 'pods' | 'podMetrics',
  query: Query,
): Promise<void> {
  const listed = await reader.list(collection, RESOURCES[collection], query);
  if (!(listed instanceof ApiError)) return;
  const refused = query.namespace === undefined && (listed.status === 403 || listed.status === 404);
  const queries = refused
    ? unique(hpas.map(({ namespace }) => namespace)).map((namespace) => ({ namespace }))
    : [query];
  await Promise.all(
    queries.map((each) => reader.listOrNote(collection, RESOURCES[collection], each)),
  );
}

export async function readMetrics(
  reader: Reader,
  hpas: Hpa[],
  scope: Scope,
  queries = podQueries(reader, hpas, scope),
): Promise<void> {
  const ofResources = unique(
    queries.flatMap(({ hpa, query }) => (hpa.metrics.some(isResourceMetric) ? query : [])),
  );
  await Promise.all([
    ...ofResources.map((query) => listFor(reader, hpas, 'podMetrics', query)),
    ...queries.flatMap(({ hpa, labelSelector }) =>
      hpa.metrics
        .filter((metric) => !isResourceMetric(metric))
        .map((metric) => readMetric(reader, hpa.namespace, metric, labelSelector)),
    ),
  ]);
}

async function readInputs(reader: Reader, hpas: Hpa[], scope: Scope): Promise<void> {
  const queries = podQueries(reader, hpas, scope);
  const pods = unique(queries.map(({ query }) => query)).map((query) =>
    listFor(reader, hpas, 'pods', query),
  );
  await Promise.all([...pods, readMetrics(reader, hpas, scope, queries)]);
}

/** Looks up who serves each metrics API that failed. */
export async function readFailedApis(reader: Reader, hpas: Hpa[]): Promise<void> {
  const { store } = reader;
  if (store.list('gaps').length === 0) return;
  const failed = hpas.flatMap((hpa) => {
    const selector = resolveTarget(store, hpa).scale?.selector ?? '';
    return hpa.metrics.filter((metric) => {
      const gap = store.gap(hpa.namespace, aboutMetric(metric, selector));
      return gap && gap.cause !== 'Forbidden';
    });
  });
  await Promise.all(
    unique(failed.map(metricsApiGroup)).map((group) => readMetricsApi(reader, group)),
  );
}

export function hpaEventsQuery({ namespace, names }: Selection) {
  const [only] = names;
  const byName =
    names.length === 1 && only && !only.kind && /^[\w.-]+$/.test(only.name)
      ? `,involvedObject.name=${only.name}`
      : '';
  return { namespace, fieldSelector: `involvedObject.kind=HorizontalPodAutoscaler${byName}` };
}

/** Starts what does not depend on another answer together, to keep round trips few. */
export async function collect(
  reader: Reader,
  selection: Selection,
  depth: Depth,
): Promise<Snapshot> {
  const { store, client } = reader;
  const { namespace } = selection;
  const wantsAll = selection.names.length === 0 && selection.labels.length === 0;
  const hpasRead = readHpas(reader, selection);
  const alongside = Promise.all([
    readClusterFacts(reader),
    reader.listOrNote('events', RESOURCES.events, hpaEventsQuery(selection)),
  ]);
  const ahead =
    wantsAll && depth !== 'spec'
      ? [
          reader.list('pods', RESOURCES.pods, { namespace }),
          reader.list('workloads', DEPLOYMENTS, { namespace }),
          reader.list('podMetrics', RESOURCES.podMetrics, { namespace }),
        ]
      : [];
  // If the HPAs cannot be read, that is the error to report.
  for (const pending of [alongside, ...ahead]) pending.catch(() => undefined);
  await hpasRead;
  const selected = selectHpas(store.list('hpas'), selection);

  if (depth !== 'spec') {
    const keys = new Set(selected);
    const all = store.list('hpas').map(normalizeHpa);
    const hpas = all.filter((hpa) => keys.has(hpaKey(hpa)));
    const namespaces = new Set(hpas.map((hpa) => hpa.namespace));
    const scope = wantsAll || hpas.length > FEW_HPAS ? { namespace } : undefined;
    const narrowest = scope || namespaces.size !== 1 ? namespace : [...namespaces][0];
    const scaledLately = hpas.some(
      ({ object }) => client.now() - (timeOf(object.status?.lastScaleTime) ?? 0) < HOUR,
    );
    await Promise.all([
      readTargets(
        reader,
        all.filter((hpa) => namespaces.has(hpa.namespace)),
        new Set(hpas),
        narrowest,
      )
        .then(() => readInputs(reader, hpas, scope))
        .then(() => readFailedApis(reader, hpas)),
      scaledLately &&
        reader.list('events', RESOURCES.events, {
          namespace: narrowest,
          fieldSelector: 'reason=ScalingReplicaSet',
        }),
    ]);
    await alongside;
    // The cluster autoscaler's namespace may well hold no HPA.
    if (wantsAll && depth === 'surroundings')
      await reader.listOrNote('workloads', DEPLOYMENTS, { namespace });
    const subjects = reader.inventory.subjects(selected);
    await readSurroundings(reader, subjects, depth === 'surroundings');
  }
  const [cluster] = await alongside;

  return { capturedAt: client.now(), cluster, selected, ...store.toCollections() };
}
