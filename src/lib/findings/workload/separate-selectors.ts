import { refText } from '../../kube/hpa.ts';
import type { Subject } from '../../snapshot/subject.ts';
import { fix, type FixStep } from '../fix.ts';

/** The fix for a selector that also matches the pods of `other`. */
export function separateSelectors(subject: Subject, other: string): FixStep[] {
  const target = refText(subject.hpa.target);
  return fix(
    `Change the pod labels of ${other} so that they no longer match ${subject.scale?.selector ?? ''}.`,
    `Or add a label that only ${target}'s pods have to its selector. A Deployment's or StatefulSet's selector cannot be edited, so that means creating it again.`,
  );
}
