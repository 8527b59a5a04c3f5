import { refText } from '../../kube/hpa.ts';
import type { Pod } from '../../kube/objects/pod.ts';
import type { OwnedPods } from '../../kube/pod.ts';
import { listBy } from '../../util/words.ts';
import { MOST_NAMED_APART } from '../finding.ts';

export function listPods(pods: Pod[], limit?: number): string {
  return listBy(pods, ({ metadata }) => metadata.name, limit);
}

/** The owner, or the first of the pods that have none. */
export function actorOf({ owner, pods: [first] }: OwnedPods): string {
  return refText(owner ?? { kind: 'Pod', name: first?.metadata.name ?? '' });
}

export function countPods(groups: OwnedPods[]): number {
  return groups.reduce((total, { pods }) => total + pods.length, 0);
}

/** Which owners each finding is about: one each while they are few, else all of them in one. */
export function splitIntoFindings<T>(owners: T[]): { first: T; all: T[] }[] {
  const [first] = owners;
  return first && owners.length > MOST_NAMED_APART
    ? [{ first, all: owners }]
    : owners.map((owner) => ({ first: owner, all: [owner] }));
}
