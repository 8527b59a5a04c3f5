// Findings about the cluster autoscaler, which belong to no one HPA.
import type { Workload } from '../../kube/objects/workload.ts';
import { clusterAutoscalers, unschedulablePods } from '../../snapshot/needs/signs.ts';
import type { Selection } from '../../snapshot/selection.ts';
import type { Store } from '../../snapshot/store.ts';
import type { Subject } from '../../snapshot/subject.ts';
import { findingFrom, type Draft, type Finding } from '../finding.ts';
import { autoscalerFlags } from './autoscaler-flags.ts';
import { machineGroupsOf, nodeGroups } from './node-groups.ts';

function findingsOf(autoscaler: Workload, store: Store, serverMinor: number): Draft[] {
  const groups = machineGroupsOf(autoscaler, store);
  const flags = autoscalerFlags(
    autoscaler,
    serverMinor,
    groups.map(({ line }) => line),
  );
  return flags.length > 0 ? flags : nodeGroups(autoscaler, groups);
}

/** They appear for all namespaces, for the autoscaler's own, and when an HPA's pods wait for a node. */
export function clusterFindings(
  store: Store,
  subjects: Subject[],
  { names, namespace }: Selection,
  serverMinor: number,
  kubectlFlags: string[] = [],
): Finding[] {
  const podsWait = subjects.some((subject) => unschedulablePods(subject).length > 0);
  return clusterAutoscalers(store).flatMap((autoscaler) => {
    const home = autoscaler.metadata.namespace;
    const asked = podsWait || namespace === home || (namespace === undefined && names.length === 0);
    return asked
      ? findingsOf(autoscaler, store, serverMinor).map((draft) =>
          findingFrom(draft, { namespace: home, name: null }, kubectlFlags),
        )
      : [];
  });
}
