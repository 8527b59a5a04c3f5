import { refText, scaledObjectName } from '../../kube/hpa.ts';
import type { Item } from '../../snapshot/collections.ts';
import type { Draft, Rule } from '../finding.ts';
import { locationOf } from '../fix.ts';
import { byTarget, referenceKey } from './by-target.ts';
import { mergeIntoScaledObject } from './keep-one.ts';

const scaledObjectsByTarget = byTarget<Item<'scaledObjects'>>(({ spec }) => {
  const { kind = 'Deployment', name } = spec.scaleTargetRef;
  return { kind, name };
});

/** A ScaledObject on the same target whose own HPA is not there: paused, refused, or still a manifest. */
export const scaledObjectBeside: Rule = ({ hpa, store, rivals }) => {
  const onTarget = store
    .derived('scaledObjects', scaledObjectsByTarget)
    .get(referenceKey(hpa.namespace, hpa.target));
  if (!onTarget) return [];
  const withHpa = new Set([hpa, ...rivals.map((rival) => rival.hpa)].map(scaledObjectName));
  return onTarget.flatMap(({ metadata, spec, status, origin }): Draft | [] => {
    const itsHpa = status?.hpaName ?? spec.advanced?.horizontalPodAutoscalerConfig?.name;
    if (itsHpa === hpa.name || withHpa.has(metadata.name)) return [];
    const pausedAt = metadata.annotations?.['autoscaling.keda.sh/paused-replicas'];
    const actor = `ScaledObject/${metadata.name}`;
    return {
      code: 'MultipleAutoscalers',
      severity: pausedAt === undefined ? 'warning' : 'error',
      actor,
      message: `${actor} also scales ${refText(hpa.target)}, and KEDA ${pausedAt === undefined ? 'makes an HPA of its own for it' : `holds it at ${pausedAt} while paused`}.`,
      evidence: [`its scaleTargetRef is ${refText(hpa.target)}, and it does not own this HPA`],
      fix: mergeIntoScaledObject(hpa, metadata.name),
      location: locationOf(origin),
    };
  });
};
