// Findings about the cluster autoscaler, which belong to no one HPA.
import { refText } from '../../kube/hpa.ts';
import type { Workload } from '../../kube/objects/workload.ts';
import { usesMachineGroups } from '../../kube/scaler-program.ts';
import { referenceTo } from '../../kube/target.ts';
import type { Item } from '../../snapshot/collections.ts';
import { clusterAutoscalers, unschedulablePods } from '../../snapshot/needs/signs.ts';
import type { Selection } from '../../snapshot/selection.ts';
import type { Store } from '../../snapshot/store.ts';
import type { Subject } from '../../snapshot/subject.ts';
import { count } from '../../util/words.ts';
import { findingFrom, type Draft, type Finding } from '../finding.ts';
import { fix } from '../fix.ts';
import { autoscalerFlags } from './autoscaler-flags.ts';

function groupScaling(
  { kind, metadata }: Item<'machineGroups'>,
  store: Store,
): { scaled: boolean; line: string } {
  const bound = (which: string) =>
    Object.entries(metadata.annotations ?? {}).find(([key]) => key.endsWith(`${which}-size`))?.[1];
  const [min, max] = [bound('min'), bound('max')];
  const name = `${kind} ${metadata.namespace}/${metadata.name}`;
  const hasAutoscaler = store
    .list('machineAutoscalers', metadata.namespace)
    .some(({ spec }) => spec.scaleTargetRef.name === metadata.name);
  let why: string | undefined;
  if (min === undefined && max === undefined) {
    why = hasAutoscaler
      ? 'its MachineAutoscaler has not annotated it'
      : 'no min and max annotations, and no MachineAutoscaler';
  } else if (!/^\d+$/.test(min ?? '') || !/^\d+$/.test(max ?? '') || Number(min) > Number(max)) {
    why = `its annotations are not a range (min ${min ?? 'missing'}, max ${max ?? 'missing'})`;
  } else if (Number(max) === 0) why = 'its maximum is 0';
  return {
    scaled: !why,
    line: why
      ? `left out: ${name}: ${why}`
      : `scaled: ${name}, ${min ?? ''} to ${max ?? ''} machines`,
  };
}

function findingsOf(autoscaler: Workload, store: Store, serverMinor: number): Draft[] {
  const groups = (usesMachineGroups(autoscaler) ? store.list('machineGroups') : [])
    .filter(
      ({ metadata }) => !metadata.ownerReferences?.some(({ kind }) => kind === 'MachineDeployment'),
    )
    .map((group) => groupScaling(group, store))
    .sort((a, b) => Number(b.scaled) - Number(a.scaled));
  const lines = groups.map(({ line }) => line);
  const flags = autoscalerFlags(autoscaler, serverMinor, lines);
  if (flags.length > 0 || groups.length === 0) return flags;
  const scaled = groups.filter((group) => group.scaled).length;
  return [
    {
      code: 'NodeGroups',
      severity: 'info',
      actor: refText(referenceTo(autoscaler)),
      message: `The cluster autoscaler can scale ${scaled} of ${count(groups.length, 'machine group')}.`,
      evidence: lines,
      fix: fix(
        scaled < groups.length
          ? 'To have another one scaled, create a MachineAutoscaler for it, or give it min-size and max-size annotations.'
          : 'Nothing to do.',
      ),
    },
  ];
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
