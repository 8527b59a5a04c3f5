import type { ManagedFieldsEntry } from './objects/metadata.ts';
import type { Workload } from './objects/workload.ts';

/** GKE's own HPA controller is reported to write as vpa-recommender. */
const HPA_MANAGERS = ['kube-controller-manager', 'vpa-recommender'];

export function isHpaManager({ manager, subresource }: ManagedFieldsEntry): boolean {
  return HPA_MANAGERS.includes(manager) && subresource === 'scale';
}

function ownsReplicas(entry: ManagedFieldsEntry): boolean {
  return entry.fieldsV1?.['f:spec']?.['f:replicas'] !== undefined;
}

/** The managers that own `spec.replicas`: whoever changed it last, and those that applied the same. */
export function replicaOwners(workload: Workload | undefined): ManagedFieldsEntry[] {
  return workload?.metadata.managedFields?.filter(ownsReplicas) ?? [];
}

/** The manager that set the present count, if it is visible and is not the HPA. */
export function otherWriter(workload: Workload | undefined): ManagedFieldsEntry | undefined {
  const owners = replicaOwners(workload);
  return owners.some(isHpaManager) ? undefined : owners[0];
}

export function writerText({ manager, subresource }: ManagedFieldsEntry): string {
  return manager === 'kubectl' && subresource === 'scale' ? 'kubectl scale' : manager;
}

/** A one-off change by a person, which nothing will repeat. */
export function isManual({ manager, operation }: ManagedFieldsEntry): boolean {
  return (
    operation !== 'Apply' &&
    /^((kubectl|oc)(-(edit|patch|set|rollout|create|scale|replace))?|k9s|Mozilla|dashboard)$/.test(
      manager,
    )
  );
}

/** The manager under which a suggested fix gives the count a second owner. */
export const HANDOVER_MANAGER = 'handover-to-hpa';

export function isHandover({ manager }: ManagedFieldsEntry): boolean {
  return manager === HANDOVER_MANAGER;
}
