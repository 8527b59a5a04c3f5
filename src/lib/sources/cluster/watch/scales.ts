// A custom kind's count is read from /scale, which cannot be watched, so its object stands in.
import type { Hpa } from '../../../kube/hpa.ts';
import type { ScaleObject, Workload } from '../../../kube/objects/workload.ts';
import { knownTargetKind, referenceTo, targetKey } from '../../../kube/target.ts';
import { resolveTarget } from '../../../snapshot/inventory.ts';
import type { Store } from '../../../snapshot/store.ts';

/** Whether a custom kind keeps its count in spec.replicas, as nearly all do. */
function scaleFollowsObject(
  known: Store,
  namespace: string,
  key: string,
  polled?: ScaleObject,
): boolean {
  const inObject = known.get('workloads', namespace, key)?.spec?.replicas;
  const scale = known.get('scales', namespace, key) ?? polled;
  return inObject !== undefined && scale !== undefined && inObject === (scale.spec?.replicas ?? 0);
}

/** The scale that goes with a workload that is about to be stored, if it has to change. */
export function scaleAfterWrite(known: Store, workload: Workload): ScaleObject | undefined {
  const { namespace } = workload.metadata;
  const key = targetKey(referenceTo(workload));
  const scale = known.get('scales', namespace, key);
  const replicas = workload.spec?.replicas;
  const isStale =
    scale && scale.spec?.replicas !== replicas && scaleFollowsObject(known, namespace, key);
  return isStale ? { ...scale, spec: { replicas } } : undefined;
}

/** The HPAs whose target's count or selector no stream shows. */
export function withoutStreamedScale(hpas: Hpa[], known: Store): Hpa[] {
  return hpas.filter(
    ({ namespace, target }) =>
      !knownTargetKind(target)?.builtIn || !known.get('workloads', namespace, targetKey(target)),
  );
}

/** Brings the scale of an HPA's target, as `polled` has it, into line with what the streams show. */
export function alignScale(polled: Store, known: Store, hpa: Hpa): void {
  const { namespace, target } = hpa;
  const key = targetKey(target);
  const scale = polled.get('scales', namespace, key);
  const streamed = known.get('workloads', namespace, key);
  // The stream is ahead of this answer or level with it, so the count is taken from there.
  if (scale && scaleFollowsObject(known, namespace, key, scale))
    scale.spec = { replicas: streamed?.spec?.replicas };
  if (scale || streamed) return;
  // A user who may get the target but not list its kind has no stream of it.
  const { workload, scale: derived } = resolveTarget(polled, hpa);
  if (!workload || !derived) return;
  polled.put('scales', {
    apiVersion: workload.apiVersion,
    kind: workload.kind,
    metadata: { namespace, name: target.name },
    spec: { replicas: derived.replicas },
    status: { replicas: derived.statusReplicas, selector: derived.selector },
  });
}
