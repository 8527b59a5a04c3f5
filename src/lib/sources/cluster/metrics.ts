import * as v from 'valibot';
import type { Hpa } from '../../kube/hpa.ts';
import { metricQuery, metricsApiGroup, type Metric } from '../../kube/metric.ts';
import { groupOf, optional, optionalText, quantity } from '../../kube/objects/fields.ts';
import { knownTargetKind, resourceName } from '../../kube/target.ts';
import { RESOURCES } from '../../snapshot/collections.ts';
import { aboutMetric, gapOf } from '../../snapshot/gap.ts';
import { resolveTarget } from '../../snapshot/inventory.ts';
import type { Store } from '../../snapshot/store.ts';
import { groupBy, unique } from '../../util/lists.ts';
import { parseWith } from '../../util/schema.ts';
import { asList } from './answers.ts';
import { ApiError, isAbsence } from './api-error.ts';
import { resourceOf, versionsOf } from './discovery.ts';
import type { PlannedMetric } from './metric-plan.ts';
import { apiPath } from './paths.ts';
import { orError, type Reader } from './reader.ts';

const CUSTOM_GROUP = 'custom.metrics.k8s.io';
const CUSTOM_VERSIONS = ['v1beta1', 'v1beta2'].map((version) => `${CUSTOM_GROUP}/${version}`);

// v1beta1 and v1beta2 differ only in fields that the decision does not use.
const valueList = v.object({
  items: v.nullish(
    v.array(
      v.object({ describedObject: optional(v.object({ name: optionalText })), value: quantity }),
    ),
    [],
  ),
});

/** The path segments, below the namespace, that name what a custom metric is about. */
async function describedSegments(
  reader: Reader,
  { describedObject: object }: Metric,
): Promise<string[]> {
  if (!object) return ['pods', '*'];
  if (object.kind === 'Namespace' && groupOf(object.apiVersion) === '') return ['metrics'];
  const known = knownTargetKind(object);
  const resource = known?.builtIn ? known : await resourceOf(reader, object);
  if (resource instanceof ApiError) throw resource;
  if (!resource)
    throw new ApiError(
      404,
      `the cluster knows no kind "${object.kind}" in apiVersion "${object.apiVersion ?? ''}"`,
    );
  return [resourceName(resource), object.name];
}

async function metricPath(
  reader: Reader,
  namespace: string,
  metric: Metric,
  podSelector: string,
): Promise<string> {
  if (metric.type === 'External') {
    // The controller lower-cases external metric names, and no others.
    const segments = ['namespaces', namespace, metric.name.toLowerCase()];
    return apiPath('external.metrics.k8s.io/v1beta1', segments, { labelSelector: metric.selector });
  }
  const [versions, about] = await Promise.all([
    versionsOf(reader, CUSTOM_GROUP),
    describedSegments(reader, metric),
  ]);
  if (versions instanceof ApiError) throw versions;
  const version = versions.find((candidate) => CUSTOM_VERSIONS.includes(candidate));
  if (!version) throw new ApiError(404, `${CUSTOM_GROUP} has no version that the controller knows`);
  return apiPath(version, ['namespaces', namespace, ...about, metric.name], {
    labelSelector: metric.type === 'Pods' ? podSelector : undefined,
    metricLabelSelector: metric.selector,
  });
}

/** A Pods, Object or External metric, asked for exactly as the controller asks. */
function readMetric(
  reader: Reader,
  namespace: string,
  metric: Metric,
  podSelector: string,
): Promise<void> {
  const name = metricQuery(metric, podSelector);
  const fetchValues = async () =>
    parseWith(
      valueList,
      asList(await reader.client.get(await metricPath(reader, namespace, metric, podSelector))),
    );
  return reader.once(`${namespace} ${name}`, async () => {
    const answer = await orError(fetchValues());
    if (answer instanceof ApiError) {
      reader.note(
        namespace,
        aboutMetric(metric, podSelector),
        answer,
        `${metric.type === 'External' ? 'list' : 'get'} *.${metricsApiGroup(metric)}`,
      );
      return;
    }
    const items = answer.items.map(({ describedObject, value }) =>
      metric.type === 'Pods' ? { pod: describedObject?.name, value } : { value },
    );
    reader.store.put('metricValues', { metadata: { namespace, name }, items });
  });
}

/** Who serves a metrics API that has failed, or that nobody does. */
async function readMetricsApi(reader: Reader, group: string): Promise<void> {
  const versions = await versionsOf(reader, group);
  const names =
    versions instanceof ApiError
      ? [`v1beta1.${group}`]
      : versions.map((version) => version.split('/').reverse().join('.'));
  const services = await Promise.all(
    names.map((name) => reader.get('apiServices', RESOURCES.apiServices, undefined, name)),
  );
  const registered = services.some((service) => !(service instanceof ApiError));
  if (versions instanceof ApiError && isAbsence(versions) && !registered)
    reader.note('', { type: 'Api', group }, versions, '');
}

/** Looks up who serves each metrics API that failed for these HPAs, whose targets are in `known`. */
export async function readFailedApis(reader: Reader, hpas: Hpa[], known: Store): Promise<void> {
  if (reader.store.list('gaps').length === 0) return;
  const failed = hpas.flatMap((hpa) => {
    const selector = resolveTarget(known, hpa).scale?.selector ?? '';
    return hpa.metrics.filter((metric) => {
      const cause = reader.store.gap(hpa.namespace, aboutMetric(metric, selector))?.cause;
      return cause !== undefined && cause !== 'Forbidden' && cause !== 'NotAsked';
    });
  });
  await Promise.all(
    unique(failed.map(metricsApiGroup)).map((group) => readMetricsApi(reader, group)),
  );
}

/** HPAs that ask the same thing share one answer, so it is read if any of them is to read it. */
export async function readPlannedMetrics(reader: Reader, plan: PlannedMetric[]): Promise<void> {
  const byQuery = groupBy(
    plan,
    ({ namespace, metric, podSelector }) => `${namespace} ${metricQuery(metric, podSelector)}`,
  );
  const reads = [...byQuery.values()].map(async (same) => {
    const planned = same.find(({ whyNot }) => whyNot === undefined) ?? same[0];
    if (!planned) return;
    const { namespace, metric, podSelector, whyNot: message } = planned;
    if (message === undefined) await readMetric(reader, namespace, metric, podSelector);
    else
      reader.store.put(
        'gaps',
        gapOf(namespace, aboutMetric(metric, podSelector), 'NotAsked', { message }),
      );
  });
  await Promise.all(reads);
}
