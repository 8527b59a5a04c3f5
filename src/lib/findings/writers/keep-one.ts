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

function hasOwner({ object }: Hpa): boolean {
  return Boolean(object.metadata.ownerReferences?.length);
}

/** Every finding must name the same one to keep, or following them all removes every HPA. */
function betterKept(a: Hpa, b: Hpa): Hpa {
  const isKedas = (hpa: Hpa): boolean => scaledObjectName(hpa) !== undefined;
  if (isKedas(a) !== isKedas(b)) return isKedas(a) ? a : b;
  if (hasOwner(a) !== hasOwner(b)) return hasOwner(a) ? a : b;
  return a.name < b.name ? a : b;
}

export function keepOne(hpa: Hpa, other: Hpa): FixStep[] {
  const [mine, theirs] = [scaledObjectName(hpa), scaledObjectName(other)];
  if (mine && theirs)
    return fix(
      `Merge the triggers of ScaledObject/${mine} and ScaledObject/${theirs} into one, and delete the other.`,
    );
  if (mine) return mergeIntoScaledObject(other, mine);
  if (theirs) return mergeIntoScaledObject(hpa, theirs);
  const [kept, dropped] = betterKept(hpa, other) === hpa ? [hpa, other] : [other, hpa];
  const merge = `One HPA can hold several metrics. Move those of ${dropped.name} into ${kept.name}`;
  return isManifest(dropped.object)
    ? fix(`${merge}, and remove ${dropped.name} from the manifests.`)
    : fix(`${merge}, then:`, kubectl(dropped.namespace, 'delete', `hpa/${dropped.name}`));
}

export function oneToKeep(hpas: Hpa[]): Hpa {
  return hpas.reduce(betterKept);
}

export function mergeOthersInto(kept: Hpa): FixStep[] {
  const owner = scaledObjectName(kept);
  const holder = owner ? `the triggers of ScaledObject/${owner}` : `HPA ${kept.name}`;
  return fix(`Move the metrics of the other HPAs into ${holder}, then delete those HPAs.`);
}
