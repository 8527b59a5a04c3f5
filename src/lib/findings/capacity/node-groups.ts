import { refText } from '../../kube/hpa.ts';
import type { Workload } from '../../kube/objects/workload.ts';
import { usesMachineGroups } from '../../kube/scaler-program.ts';
import { referenceTo } from '../../kube/target.ts';
import type { Item } from '../../snapshot/collections.ts';
import type { Store } from '../../snapshot/store.ts';
import { groupBy } from '../../util/lists.ts';
import { count } from '../../util/words.ts';
import type { Draft } from '../finding.ts';
import { fix } from '../fix.ts';

interface GroupScaling {
  scaled: boolean;
  /** Its bounds, or why it is left out, as a line of evidence. */
  line: string;
}

export function machineAutoscalersByGroup(scalers: Item<'machineAutoscalers'>[]) {
  return groupBy(scalers, ({ spec }) => spec.scaleTargetRef.name);
}

function groupScaling({ kind, metadata }: Item<'machineGroups'>, store: Store): GroupScaling {
  const bound = (which: string) =>
    Object.entries(metadata.annotations ?? {}).find(([key]) => key.endsWith(`${which}-size`))?.[1];
  const [min, max] = [bound('min'), bound('max')];
  const name = `${kind} ${metadata.namespace}/${metadata.name}`;
  const hasAutoscaler = store
    .derived('machineAutoscalers', machineAutoscalersByGroup)
    .get(metadata.name)
    ?.some((scaler) => scaler.metadata.namespace === metadata.namespace);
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

/** The machine groups that an autoscaler could scale, those that it does first. */
export function machineGroupsOf(autoscaler: Workload, store: Store): GroupScaling[] {
  return (usesMachineGroups(autoscaler) ? store.list('machineGroups') : [])
    .filter(
      ({ metadata }) => !metadata.ownerReferences?.some(({ kind }) => kind === 'MachineDeployment'),
    )
    .map((group) => groupScaling(group, store))
    .sort((a, b) => Number(b.scaled) - Number(a.scaled));
}

export function nodeGroups(autoscaler: Workload, groups: GroupScaling[]): Draft[] {
  if (groups.length === 0) return [];
  const scaled = groups.filter((group) => group.scaled).length;
  return [
    {
      code: 'NodeGroups',
      severity: 'info',
      actor: refText(referenceTo(autoscaler)),
      message: `The cluster autoscaler can scale ${scaled} of ${count(groups.length, 'machine group')}.`,
      evidence: groups.map(({ line }) => line),
      fix: fix(
        scaled < groups.length
          ? 'To have another one scaled, create a MachineAutoscaler for it, or give it min-size and max-size annotations.'
          : 'Nothing to do.',
      ),
    },
  ];
}
