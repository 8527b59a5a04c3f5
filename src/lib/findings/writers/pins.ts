import type { Subject } from '../../snapshot/subject.ts';
import { isHandover, replicaOwners } from '../../kube/writers.ts';

/** A sign that the manifest which someone applies holds a replica count. */
export interface Pin {
  manager: string;
  evidence: string;
}

export function pinOf({ workload, scale }: Subject): Pin | undefined {
  const { lastApplied, managedFields = [] } = workload?.metadata ?? {};
  const owners = replicaOwners(workload).filter((entry) => !isHandover(entry));
  const applier = owners.find(({ operation }) => operation === 'Apply');
  if (applier)
    return {
      manager: applier.manager,
      evidence: `${applier.manager} applies spec.replicas server-side`,
    };
  // Creating an object makes its creator the owner of every default, and the default count is 1.
  const helm = owners.find(({ manager }) => /^helm/i.test(manager) && scale?.replicas !== 1);
  if (helm)
    return {
      manager: helm.manager,
      evidence: `${helm.manager} set spec.replicas to ${scale?.replicas ?? '?'}`,
    };
  if (lastApplied?.replicas === undefined) return undefined;
  const manager =
    managedFields.find((entry) => entry.manager.startsWith('argocd'))?.manager ??
    'kubectl-client-side-apply';
  return { manager, evidence: `the last applied manifest has replicas: ${lastApplied.replicas}` };
}
