// Of an export with a series for each pod or container: which are the workload's.
import type { Metric } from '../../../kube/metric.ts';
import { groupBy } from '../../../util/lists.ts';
import type { Column } from './table.ts';

export interface WorkloadName {
  namespace: string;
  name: string;
}

/** A Deployment's pod, or a StatefulSet's. */
const GENERATED_NAME = /^[a-z\d.-]{1,253}-([a-z\d]{6,10}-[a-z\d]{5}|\d+)$/;

/** At most a revision and a suffix follow the workload's name: web-api-7d9-a is not of web. */
function isPodOf({ name }: WorkloadName, pod: string): boolean {
  return pod.startsWith(`${name}-`) && /^(-[a-z\d]+){1,2}$/.test(pod.slice(name.length));
}

function podOf({ labels, names }: Column, workload: WorkloadName): string | undefined {
  return (
    labels.pod ??
    labels.pod_name ??
    labels.kubernetes_pod_name ??
    names.find((name) => isPodOf(workload, name) || GENERATED_NAME.test(name)) ??
    labels.instance
  );
}

/** Those that pass, or all if none does. */
function preferring(columns: Column[], passes: (column: Column) => boolean): Column[] {
  const passing = columns.filter(passes);
  return passing.length > 0 ? passing : columns;
}

/** cAdvisor has a series for the whole pod and one for its sandbox beside those of its containers. */
function withoutDoubles(ofPod: Column[], { container: wanted }: Metric): Column[] {
  const ofContainers = ofPod.filter(({ labels }) => labels.container && labels.container !== 'POD');
  if (ofContainers.length === 0) return ofPod;
  return ofContainers.filter(({ labels }) => labels.container === (wanted ?? labels.container));
}

/** The columns of each pod. Empty if they are not of pods, or not of one workload's. */
export function columnsByPod(all: Column[], metric: Metric, workload: WorkloadName): Column[][] {
  const pod = (column: Column): string => podOf(column, workload) ?? '';
  const ofPods = all.filter((column) => pod(column) !== '');
  const parts = ofPods.length > 0 ? ofPods : all.filter(({ labels }) => labels.container);
  const own = preferring(
    preferring(parts, ({ labels }) => labels.namespace === workload.namespace),
    (column) => isPodOf(workload, pod(column)),
  );
  const isMixed = new Set(own.map(({ labels }) => labels.namespace)).size > 1;
  const isRepeated = new Set(own.map(({ text }) => text)).size < own.length;
  if (isMixed || isRepeated) return [];
  return [...groupBy(own, pod).values()]
    .map((ofPod) => withoutDoubles(ofPod, metric))
    .filter((ofPod) => ofPod.length > 0);
}
