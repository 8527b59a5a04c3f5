// Of an export with a series for each pod or container: which are the workload's.
import type { Metric } from '../../../kube/metric.ts';
import { groupBy, unique } from '../../../util/lists.ts';
import { listOf } from '../../../util/words.ts';
import type { Column } from './table.ts';

export interface WorkloadName {
  namespace: string;
  name: string;
}

/** A Deployment's pod, or a StatefulSet's. */
const GENERATED_NAME = /^([a-z\d.-]{1,253}?)-([a-z\d]{6,10}-[a-z\d]{5}|\d+)$/;

/** A Job's pod or a DaemonSet's has a word where a Deployment's has its hash. */
const WORD_AND_SUFFIX = /^([a-z\d.-]{1,253}-([a-z]{1,63}))-[^aeiou-]{5}$/;
/** Kubernetes keeps vowels out of a hash, as out of a suffix. */
const HASH_OF_LETTERS = /^[^aeiou]{6,10}$/;

const NUMBERED_POD = /^pod[-_ ]?([a-z]|\d+)$/;

/** At most a revision and a suffix follow the workload's name: web-api-7d9-a is not of web. */
function isPodOf({ name }: WorkloadName, pod: string): boolean {
  return pod.startsWith(`${name}-`) && /^(-[a-z\d]+){1,2}$/.test(pod.slice(name.length));
}

function podOf({ labels, names }: Column, workload: WorkloadName): string | undefined {
  return (
    labels.pod ??
    labels.pod_name ??
    labels.kubernetes_pod_name ??
    names.find(
      (name) => isPodOf(workload, name) || GENERATED_NAME.test(name) || NUMBERED_POD.test(name),
    ) ??
    labels.instance
  );
}

/** An instance may be a node, with many pods. */
export function namesPod(column: Column, workload: WorkloadName): boolean {
  return (
    podOf({ ...column, labels: { ...column.labels, instance: undefined } }, workload) !== undefined
  );
}

/** The workload that the name of a column's pod shows, if it shows one. */
export function ownerOf(column: Column, workload: WorkloadName): string | undefined {
  const pod = podOf(column, workload) ?? '';
  if (pod === column.labels.instance) return undefined;
  const [, owner, word] = WORD_AND_SUFFIX.exec(pod) ?? [];
  return word && !HASH_OF_LETTERS.test(word) ? owner : GENERATED_NAME.exec(pod)?.[1];
}

/** Whose these columns are, if their names or labels show that none is the workload's. */
export function otherOwnerOf(columns: Column[], workload: WorkloadName): string | undefined {
  const names = unique(columns.map((column) => ownerOf(column, workload) ?? workload.name));
  const namespaces = unique(columns.map(({ labels }) => labels.namespace ?? workload.namespace));
  const isHere = namespaces.includes(workload.namespace);
  if (names.includes(workload.name) && isHere) return undefined;
  return isHere ? listOf(names) : `${listOf(names)} in namespace ${listOf(namespaces)}`;
}

/** Pods of another name will do, as a release may add a prefix, but not those of several workloads. */
function ofOneWorkload(columns: Column[], workload: WorkloadName): Column[] {
  const owner = (column: Column) => ownerOf(column, workload);
  const named = columns.filter((column) => isPodOf(workload, podOf(column, workload) ?? ''));
  if (named.length === 0)
    return unique(columns.map(owner).filter(Boolean)).length > 1 ? [] : columns;
  // Beside web's own pods, web-db-0 is not one of them.
  const isShown = named.some((column) => owner(column) === workload.name);
  return isShown
    ? named.filter((column) => (owner(column) ?? workload.name) === workload.name)
    : named;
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
  const here = preferring(parts, ({ labels }) => labels.namespace === workload.namespace);
  const own = ofOneWorkload(here, workload);
  const isMixed = new Set(own.map(({ labels }) => labels.namespace)).size > 1;
  const isRepeated = new Set(own.map(({ text }) => text)).size < own.length;
  if (isMixed || isRepeated) return [];
  return [...groupBy(own, pod).values()]
    .map((ofPod) => withoutDoubles(ofPod, metric))
    .filter((ofPod) => ofPod.length > 0);
}
