import { refText } from '../../kube/hpa.ts';
import type { Subject } from '../../snapshot/subject.ts';
import type { SharedCause } from '../finding.ts';
import { fix, type FixStep } from '../fix.ts';

/** The fix for a selector that also matches the pods of `other`. */
export function separateSelectors(subject: Subject, other: string): FixStep[] {
  const target = refText(subject.hpa.target);
  return fix(
    `Change the pod labels of ${other} so that they no longer match ${subject.scale?.selector ?? ''}.`,
    `Or add a label that only ${target}'s pods have to its selector. A Deployment's or StatefulSet's selector cannot be edited, so that means creating it again.`,
  );
}

/** One selector on many workloads, as a chart with a single set of labels leaves them. */
export function sharedSelector({ hpa, scale }: Subject, message: string): SharedCause {
  const selector = scale?.selector ?? '';
  return {
    key: [hpa.namespace, selector],
    actor: `selector ${selector}`,
    message,
    evidence: [`each of their targets has the selector ${selector}`],
    fix: fix(
      "Give each workload a label of its own, in its pod template and its selector. A Deployment's or StatefulSet's selector cannot be edited, so that means creating it again.",
    ),
  };
}
