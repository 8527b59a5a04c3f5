import type { Settings } from '../decision/settings.ts';
import type { Finding } from '../findings/finding.ts';
import { findingsFor } from '../findings/index.ts';
import type { Hpa } from '../kube/hpa.ts';
import type { Pod, PodSpec } from '../kube/objects/pod.ts';
import { decideCase } from '../memory/case.ts';
import type { Subject } from '../snapshot/subject.ts';

/** The workload as it would be with other requests or limits. */
export function withPodSpec(subject: Subject, spec: PodSpec): Subject {
  const { hpa, pods, ownPods } = subject;
  const { apiVersion = '', kind, name } = hpa.target;
  const workload = subject.workload ?? {
    apiVersion,
    kind,
    metadata: { name, namespace: hpa.namespace },
  };
  const template = { ...workload.spec?.template, spec };
  const changed = new Map(ownPods.map((pod): [Pod, Pod] => [pod, { ...pod, spec }]));
  return {
    ...subject,
    workload: { ...workload, spec: { ...workload.spec, template } },
    pods: pods.map((pod) => changed.get(pod) ?? pod),
    ownPods: [...changed.values()],
  };
}

/**
 * What `conflicts` would find if the HPA had this spec. Its status and events may tell of another
 * spec, so they are left out, and nothing is said to be happening now.
 */
export function specFindings(
  subject: Subject,
  spec: Hpa,
  settings: Settings,
  now: number,
  kubectlFlags: string[],
): Finding[] {
  const object = { ...spec.object, status: undefined, origin: undefined };
  const hpa = { ...spec, object, lastSync: undefined };
  const decided = decideCase({ ...subject, hpa, events: [] }, settings, now);
  return findingsFor(decided, 'all', kubectlFlags).map((finding) =>
    finding.severity === 'error' ? { ...finding, severity: 'warning' } : finding,
  );
}
