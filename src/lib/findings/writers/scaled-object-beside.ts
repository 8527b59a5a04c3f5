import { refText, scaledObjectName } from '../../kube/hpa.ts';
import type { Draft, Rule } from '../finding.ts';
import { locationOf } from '../fix.ts';
import { mergeIntoScaledObject } from './keep-one.ts';

/** A ScaledObject on the same target whose own HPA is not there: paused, refused, or still a manifest. */
export const scaledObjectBeside: Rule = ({ hpa, store, rivals }) =>
  store
    .list('scaledObjects', hpa.namespace)
    .flatMap(({ metadata, spec, status, origin }): Draft | [] => {
      const { kind = 'Deployment', name } = spec.scaleTargetRef;
      const itsHpa = status?.hpaName ?? spec.advanced?.horizontalPodAutoscalerConfig?.name;
      const accountedFor =
        itsHpa === hpa.name ||
        [hpa, ...rivals.map((rival) => rival.hpa)].some(
          (each) => scaledObjectName(each) === metadata.name,
        );
      if (kind !== hpa.target.kind || name !== hpa.target.name || accountedFor) return [];
      const pausedAt = metadata.annotations?.['autoscaling.keda.sh/paused-replicas'];
      const actor = `ScaledObject/${metadata.name}`;
      return {
        code: 'MultipleAutoscalers',
        severity: pausedAt === undefined ? 'warning' : 'error',
        actor,
        message: `${actor} also scales ${refText(hpa.target)}, and KEDA ${pausedAt === undefined ? 'makes an HPA of its own for it' : `holds it at ${pausedAt} while paused`}.`,
        evidence: [`its scaleTargetRef is ${kind}/${name}, and it does not own this HPA`],
        fix: mergeIntoScaledObject(hpa, metadata.name),
        location: locationOf(origin),
      };
    });
