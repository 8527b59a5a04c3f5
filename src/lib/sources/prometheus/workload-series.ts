// The counts of the workloads, from whichever exporter knows their kind.
import { hpaKey, type Hpa } from '../../kube/hpa.ts';
import { groupBy } from '../../util/lists.ts';
import type { Archive } from './archive.ts';
import type { FamilyReader } from './hpa-series.ts';
import { isOneOf } from './promql.ts';
import { labelOf, type Row } from './rows.ts';

export type Count = 'replicas' | 'ready';

/** `label` holds the workload's name. */
type Families = Record<Count, string> & { label: string };

function families(label: string, prefix: string, suffixes: [string, string]): Families {
  const [replicas, ready] = suffixes;
  return {
    label,
    replicas: prefix + replicas,
    ready: prefix + ready,
  };
}

const FAMILIES: Partial<Record<string, Families>> = {
  Deployment: families('deployment', 'kube_deployment_', [
    'spec_replicas',
    'status_replicas_ready',
  ]),
  StatefulSet: families('statefulset', 'kube_statefulset_', ['replicas', 'status_replicas_ready']),
  ReplicaSet: families('replicaset', 'kube_replicaset_', [
    'spec_replicas',
    'status_ready_replicas',
  ]),
  ReplicationController: families('replicationcontroller', 'kube_replicationcontroller_', [
    'spec_replicas',
    'status_ready_replicas',
  ]),
  DeploymentConfig: families('deploymentconfig', 'openshift_deploymentconfig_', [
    'spec_replicas',
    'status_replicas_available',
  ]),
  Rollout: families('name', 'rollout_info_replicas_', ['desired', 'available']),
};

export function familyOf({ target }: Hpa, count: Count): string | undefined {
  return FAMILIES[target.kind]?.[count];
}

/** One query for each kind of workload. Returns the series of an HPA's target. */
export async function readCount(
  archive: Archive,
  read: FamilyReader,
  hpas: Hpa[],
  count: Count,
  probeAt: number,
): Promise<(hpa: Hpa) => Row[]> {
  const byKind = [...groupBy(hpas, ({ target }) => target.kind)].map(async ([kind, same]) => {
    const known = FAMILIES[kind];
    if (!known) return [kind, undefined] as const;
    const namespaces = same.map(({ namespace }) => namespace);
    const isOfKubeStateMetrics = known[count].startsWith('kube_');
    const layout = isOfKubeStateMetrics
      ? archive.hpaLayout
      : await archive.layout(known.replicas, namespaces, probeAt);
    const names = isOneOf(
      known.label,
      same.map(({ target }) => target.name),
    );
    const rows = await archive.readAll(known[count], layout, namespaces, names, (selector) =>
      read(selector, [known.label], same.length),
    );
    const keyOf = (row: Row) =>
      hpaKey({ namespace: labelOf(row, 'namespace'), name: labelOf(row, known.label) });
    return [kind, groupBy(rows, keyOf)] as const;
  });
  const found = new Map(await Promise.all(byKind));
  return ({ namespace, target }) =>
    found.get(target.kind)?.get(hpaKey({ namespace, name: target.name })) ?? [];
}
