import { referenceTo, targetKey } from '../kube/target.ts';
import { unique } from '../util/lists.ts';
import { Inventory } from './inventory.ts';
import type { Snapshot } from './snapshot.ts';
import { Store } from './store.ts';

/** Leaves out the objects that came with a list but do not concern the selected HPAs. */
export function trimSnapshot(snapshot: Snapshot): Snapshot {
  const subjects = new Inventory(Store.of(snapshot)).subjects(snapshot.selected);
  const related = new Set(subjects.map(({ hpa }) => hpa));
  for (const { rivals } of subjects) for (const rival of rivals) related.add(rival.hpa);
  const hpas = [...related];
  // HPAs on the same pods share one list of them.
  const pods = unique(unique(subjects.map((subject) => subject.pods)).flat());
  const kept = new Set<object>([
    ...hpas.map(({ object }) => object),
    ...pods,
    ...unique(subjects.map(({ podMetrics }) => podMetrics)).flat(),
  ]);
  const named = new Set([
    ...hpas.flatMap(({ namespace, name, target }) => [
      `${namespace} HorizontalPodAutoscaler/${name}`,
      `${namespace} ${target.kind}/${target.name}`,
      `${namespace} ${targetKey(target)}`,
    ]),
    ...pods.flatMap(({ metadata: { namespace, name, ownerReferences = [] } }) => [
      `${namespace} Pod/${name}`,
      ...ownerReferences.map((owner) => `${namespace} ${targetKey(owner)}`),
    ]),
  ]);
  const isKept = (item: object): boolean => kept.has(item);
  const isTarget = (item: Snapshot['workloads' | 'scales'][number]): boolean =>
    named.has(`${item.metadata.namespace} ${targetKey(referenceTo(item))}`);
  // An Application lists everything that it deploys.
  const withTargetsOnly = (application: Snapshot['applications'][number]) => {
    const all = application.status?.resources;
    const resources = all?.filter(({ namespace = '', kind = '', name = '' }) =>
      named.has(`${namespace} ${kind}/${name}`),
    );
    return all && resources?.length === 0 ? [] : { ...application, status: { resources } };
  };
  return {
    ...snapshot,
    hpas: snapshot.hpas.filter(isKept),
    pods: snapshot.pods.filter(isKept),
    podMetrics: snapshot.podMetrics.filter(isKept),
    applications: snapshot.applications.flatMap(withTargetsOnly),
    scales: snapshot.scales.filter(isTarget),
    workloads: snapshot.workloads.filter(
      (item) =>
        isTarget(item) ||
        item.origin !== undefined ||
        item.scaler !== undefined ||
        item.spec?.workloadRef,
    ),
    events: snapshot.events.filter(({ metadata, involvedObject: { kind = '', name = '' } }) =>
      named.has(`${metadata.namespace} ${kind}/${name}`),
    ),
  };
}
