import { refText, scaledObjectName, type Hpa } from '../../kube/hpa.ts';
import { isManifest } from '../../kube/target.ts';
import type { Case } from '../../memory/case.ts';
import { count } from '../../util/words.ts';
import type { Draft, Rule } from '../finding.ts';
import { fix, kubectl, locationOf, type FixStep } from '../fix.ts';
import { separateSelectors } from '../workload/selector-overlap.ts';

function mergeIntoScaledObject(handMade: Hpa, scaledObject: string): FixStep[] {
  return fix(
    `Move the metrics of HPA ${handMade.name} into the triggers of ScaledObject/${scaledObject}, then delete it:`,
    kubectl(handMade.namespace, 'delete', `hpa/${handMade.name}`),
  );
}

function keepOne(hpa: Hpa, other: Hpa): FixStep[] {
  const [mine, theirs] = [scaledObjectName(hpa), scaledObjectName(other)];
  if (mine && theirs)
    return fix(
      `Merge the triggers of ScaledObject/${mine} and ScaledObject/${theirs} into one, and delete the other.`,
    );
  if (mine ?? theirs) return mergeIntoScaledObject(mine ? other : hpa, mine ?? theirs ?? '');
  // Both findings of a pair must name the same one to delete, or following them removes both.
  const owned = (candidate: Hpa): boolean =>
    Boolean(candidate.object.metadata.ownerReferences?.length);
  const keepsOwn = owned(hpa) === owned(other) ? hpa.name < other.name : owned(hpa);
  const [kept, dropped] = keepsOwn ? [hpa, other] : [other, hpa];
  const merge = `One HPA can hold several metrics. Move those of ${dropped.name} into ${kept.name}`;
  return isManifest(dropped.object)
    ? fix(`${merge}, and remove ${dropped.name} from the manifests.`)
    : fix(`${merge}, then:`, kubectl(dropped.namespace, 'delete', `hpa/${dropped.name}`));
}

function consequence({ settings }: Case): string {
  return settings.rules.refusesSharedPods
    ? 'The controller then scales neither on metrics, and only enforces their min and max.'
    : "Each acts on its own metrics and overwrites the other's count.";
}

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

export const multipleAutoscalers: Rule = (subject) =>
  subject.rivals.map(({ hpa: other, sameTarget, sharedPods }): Draft => {
    const { hpa } = subject;
    const owner = scaledObjectName(other);
    const who = `HPA ${other.name}${owner ? ` (from ScaledObject/${owner})` : ''}`;
    return {
      code: 'MultipleAutoscalers',
      severity: isManifest(hpa.object) || isManifest(other.object) ? 'warning' : 'error',
      actor: `HorizontalPodAutoscaler/${other.name}`,
      message: sameTarget
        ? `${who} also scales ${refText(hpa.target)}. ${consequence(subject)}`
        : `${who} selects ${count(sharedPods, 'pod')} that this one selects too. ${consequence(subject)}`,
      evidence: [hpa, other].map(
        (each) =>
          `${each.name}: ${refText(each.target)}, min ${each.minReplicas}, max ${each.maxReplicas}`,
      ),
      fix: sameTarget ? keepOne(hpa, other) : separateSelectors(subject, refText(other.target)),
      location: locationOf(hpa.object.origin),
    };
  });
