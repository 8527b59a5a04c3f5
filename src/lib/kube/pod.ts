import { groupBy } from '../util/lists.ts';
import { timeOf } from '../util/time.ts';
import { withoutPeriod } from '../util/words.ts';
import { refText } from './hpa.ts';
import { conditionOf, type ObjectReference } from './objects/fields.ts';
import type { Pod, PodSpec } from './objects/pod.ts';
import { knownTargetKind } from './target.ts';

/** What the controller looks at in a pod. Times are epoch milliseconds. */
export interface PodFacts {
  name: string;
  phase: string;
  terminating: boolean;
  /** The Ready condition's status, and when it last changed. */
  ready?: { status: string; since?: number };
  startedAt?: number;
  spec: PodSpec;
}

export function factsOf(pod: Pod): PodFacts {
  const ready = conditionOf(pod, 'Ready');
  return {
    name: pod.metadata.name,
    phase: pod.status?.phase ?? 'Pending',
    terminating: pod.metadata.deletionTimestamp !== undefined,
    ready: ready && { status: ready.status, since: timeOf(ready.lastTransitionTime) },
    startedAt: timeOf(pod.status?.startTime),
    spec: pod.spec,
  };
}

export interface Owner {
  kind: string;
  name: string;
}

/** The workload behind a pod. A ReplicaSet's name is its parent's plus the template hash. */
export function ownerOf({ metadata }: Pod): Owner | undefined {
  const { ownerReferences: owners = [], labels = {} } = metadata;
  const owner = owners.find(({ controller }) => controller) ?? owners[0];
  if (owner?.kind === 'ReplicationController' && labels.deploymentconfig) {
    return { kind: 'DeploymentConfig', name: labels.deploymentconfig };
  }
  if (owner?.kind !== 'ReplicaSet') return owner;
  const ofRollout = labels['rollouts-pod-template-hash'];
  const suffix = `-${ofRollout ?? labels['pod-template-hash'] ?? ''}`;
  if (!owner.name.endsWith(suffix)) return owner;
  return { kind: ofRollout ? 'Rollout' : 'Deployment', name: owner.name.slice(0, -suffix.length) };
}

/** The pods of one owner, or those that have none. */
export interface OwnedPods {
  owner?: Owner;
  pods: Pod[];
}

export function groupByOwner(
  pods: Pod[],
  resolveOwner: (pod: Pod) => Owner | undefined,
): OwnedPods[] {
  const owned = pods.map((pod) => ({ pod, owner: resolveOwner(pod) }));
  return [...groupBy(owned, ({ owner }) => owner && refText(owner)).values()].map((same) => ({
    owner: same[0]?.owner,
    pods: same.map(({ pod }) => pod),
  }));
}

export function ownerText(owner: Owner | undefined): string {
  return owner ? refText(owner) : 'no owner';
}

/** Why a pod is not running, as the scheduler or the kubelet put it. */
export function whyWaiting(pod: Pod): { reason: string; detail?: string } | undefined {
  const unscheduled = conditionOf(pod, 'PodScheduled');
  if (unscheduled) {
    const detail = withoutPeriod(unscheduled.message?.split(' preemption:')[0] ?? '');
    return { reason: unscheduled.reason ?? 'not scheduled', detail: detail || undefined };
  }
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const reason = [...initContainerStatuses, ...containerStatuses][0]?.state?.waiting?.reason;
  return reason ? { reason } : undefined;
}

/** The selected pods that provably belong to something other than the target. */
export function foreignPods(
  pods: Pod[],
  target: ObjectReference,
  resolveOwner: (pod: Pod) => Owner | undefined,
): Pod[] {
  // A custom resource may own its pods through any chain of other objects.
  if (!knownTargetKind(target)) return [];
  const isOwn = (pod: Pod): boolean => {
    const owner = resolveOwner(pod);
    if (owner?.kind === 'ReplicaSet' && ['Deployment', 'Rollout'].includes(target.kind)) {
      return owner.name.slice(0, owner.name.lastIndexOf('-')) === target.name;
    }
    return [owner, ...(pod.metadata.ownerReferences ?? [])].some(
      (candidate) => candidate?.kind === target.kind && candidate.name === target.name,
    );
  };
  const others = pods.filter((pod) => !isOwn(pod));
  // With no pod known to be the target's, one without an owner proves nothing.
  return others.length < pods.length ? others : others.filter((pod) => resolveOwner(pod));
}
