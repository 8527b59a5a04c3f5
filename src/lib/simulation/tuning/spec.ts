import { normalizeHpa, type Hpa } from '../../kube/hpa.ts';
import type { HpaObject } from '../../kube/objects/hpa.ts';
import { jsonCopy } from '../../util/json.ts';

export type Spec = HpaObject['spec'];

/** A copy that may be edited, with no unset field. */
export function specOf({ object }: Hpa): Spec {
  return jsonCopy(object.spec);
}

/** The same HPA with another spec for the same metrics, which keep the names that KEDA's triggers gave. */
export function withSpec(hpa: Hpa, spec: Spec): Hpa {
  const changed = normalizeHpa({ ...hpa.object, spec });
  const metrics = changed.metrics.map((metric, index) => ({
    ...metric,
    alias: hpa.metrics[index]?.alias,
  }));
  return { ...changed, metrics };
}
