import { toMilli } from '../../kube/quantity.ts';
import { unschedulablePods } from '../../snapshot/needs/signs.ts';
import type { Store } from '../../snapshot/store.ts';
import type { Draft, Rule } from '../finding.ts';
import { fix, kubectl, type FixPart } from '../fix.ts';
import { nodeGroupsIn } from './autoscaler-status.ts';
import { nodeAutoscalerWord } from './node-autoscaler-event.ts';

const AT_A_LIMIT =
  /max node group size|max total nodes|max cluster \S+ limit|exceeded quota|exceed limits for|node limits have been exhausted/;

interface Supply {
  actor: string;
  /** How it is full; undefined if it has room. */
  full?: string;
  fix: FixPart[];
}

function nodeGroups(store: Store): Supply[] {
  const groups = store
    .list('configMaps')
    .flatMap(({ data }) => (data?.status && nodeGroupsIn(data.status)) || []);
  return groups.map(({ name, target, max }) => {
    const scaler = store
      .list('machineAutoscalers')
      .find(({ spec }) => name.split('/').at(-1) === spec.scaleTargetRef.name)?.metadata;
    return {
      actor: `node group ${name}`,
      full: target >= max ? `${target} of at most ${max} nodes` : undefined,
      fix: scaler
        ? [
            'Raise maxReplicas in its MachineAutoscaler:',
            kubectl(scaler.namespace, 'edit', `machineautoscaler/${scaler.name}`),
          ]
        : [
            "Raise the group's maximum size at the cloud provider, in its max-size annotation, or in the autoscaler's --nodes flag.",
          ],
    };
  });
}

function nodePools(store: Store): Supply[] {
  return store.list('nodePools').map(({ metadata, spec, status }) => {
    const used = (resource: string): string => status?.resources?.[resource] ?? '0';
    const spent = Object.entries(spec?.limits ?? {}).filter(
      ([resource, limit]) => toMilli(used(resource)) >= toMilli(limit),
    );
    return {
      actor: `NodePool/${metadata.name}`,
      full:
        spent
          .map(([resource, limit]) => `${resource} ${used(resource)} of a limit of ${limit}`)
          .join(', ') || undefined,
      fix: [
        'Raise spec.limits, or widen its requirements:',
        kubectl('', 'edit', `nodepool/${metadata.name}`),
      ],
    };
  });
}

/** A full group matters only while pods wait for a node. */
export const nodeGroupAtMax: Rule = (subject) => {
  const word = nodeAutoscalerWord(subject);
  if (unschedulablePods(subject).length === 0 || word?.nodeIsComing) return [];
  const said = word && AT_A_LIMIT.test(word.event.message) ? word.event.message : undefined;
  const supplies = [...nodeGroups(subject.store), ...nodePools(subject.store)];
  let full = supplies.filter((supply) => supply.full);
  // Karpenter also stops short of a limit, when no instance fits under it.
  if (said && full.length === 0) {
    const named = supplies.filter(({ actor }) =>
      said.includes(`"${actor.replace('NodePool/', '')}"`),
    );
    full =
      named.length > 0
        ? named
        : [{ actor: 'the node autoscaler', fix: ['Raise the limit that the event names.'] }];
  }
  const certain = said !== undefined || full.length === supplies.length;
  return full.map((supply): Draft => ({
    code: 'NodeGroupAtMax',
    severity: certain ? 'error' : 'warning',
    actor: supply.actor,
    message: `No node can be added by ${supply.actor}, which is at its limit${certain ? '' : '. Others have room, but may not suit the waiting pods'}.`,
    evidence: [supply.full, said].filter((line) => line !== undefined),
    fix: fix(...supply.fix),
  }));
};
