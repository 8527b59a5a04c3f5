// The fixes for two scalers on one target.
import { scaledObjectName, type Hpa } from '../../kube/hpa.ts';
import { isManifest } from '../../kube/target.ts';
import { fix, kubectl, type FixStep } from '../fix.ts';

export function mergeIntoScaledObject(handMade: Hpa, scaledObject: string): FixStep[] {
  return fix(
    `Move the metrics of HPA ${handMade.name} into the triggers of ScaledObject/${scaledObject}, then delete it:`,
    kubectl(handMade.namespace, 'delete', `hpa/${handMade.name}`),
  );
}

export function keepOne(hpa: Hpa, other: Hpa): FixStep[] {
  const [mine, theirs] = [scaledObjectName(hpa), scaledObjectName(other)];
  if (mine && theirs)
    return fix(
      `Merge the triggers of ScaledObject/${mine} and ScaledObject/${theirs} into one, and delete the other.`,
    );
  if (mine) return mergeIntoScaledObject(other, mine);
  if (theirs) return mergeIntoScaledObject(hpa, theirs);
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
