import { refText } from '../../kube/hpa.ts';
import type { Pod } from '../../kube/objects/pod.ts';
import type { OwnedPods } from '../../kube/pod.ts';

export function podNames(pods: Pod[]): string[] {
  return pods.map(({ metadata }) => metadata.name);
}

/** The owner, or the first of the pods that have none. */
export function actorOf({ owner, pods: [first] }: OwnedPods): string {
  return refText(owner ?? { kind: 'Pod', name: first?.metadata.name ?? '' });
}
