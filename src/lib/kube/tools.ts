// The marks that deployment tools leave on the workloads they apply.
import type { Workload } from './objects/workload.ts';
import { entryOf } from './writers.ts';

export const ARGO_MANAGERS = /^argocd/;
export const FLUX_KUSTOMIZE = 'kustomize.toolkit.fluxcd.io';
export const FLUX_HELM = 'helm.toolkit.fluxcd.io';

export function argoTrackingId({ metadata }: Workload): string | undefined {
  return metadata.annotations?.['argocd.argoproj.io/tracking-id'];
}

/** The instance label alone proves nothing, since ordinary charts set it too. */
export function looksManagedByArgo(workload: Workload): boolean {
  return Boolean(argoTrackingId(workload) ?? entryOf(workload, ARGO_MANAGERS));
}

/** The Kustomization or HelmRelease that applies a workload. `group` says which. */
export function fluxSource({ metadata: { labels = {} } }: Workload, group: string) {
  const [name, namespace] = [labels[`${group}/name`], labels[`${group}/namespace`]];
  return name && namespace ? { name, namespace } : undefined;
}

export function quayRegistryName({ metadata }: Workload): string | undefined {
  return (
    metadata.ownerReferences?.find(({ kind }) => kind === 'QuayRegistry')?.name ??
    metadata.labels?.['quay-operator/quayregistry']
  );
}
