import { refText } from '../kube/hpa.ts';
import type { ObjectReference } from '../kube/objects/fields.ts';
import type { Pod } from '../kube/objects/pod.ts';
import { groupByOwner, possibleWorkloads, type OwnedPods, type Owner } from '../kube/pod.ts';
import { knownTargetKind } from '../kube/target.ts';
import { indexBy } from '../util/lists.ts';
import type { Subject } from './subject.ts';

type Ownership = Pick<Subject, 'ownPods' | 'foreignPods' | 'foreignOwners'>;

/** The pods that a selector matches, sorted by owner once for all the HPAs that select them. */
export class PodSet {
  private readonly byWorkload: Map<string, Pod[]>;
  private owners?: OwnedPods[];

  constructor(
    readonly pods: Pod[],
    private readonly ownerOf: (pod: Pod) => Owner | undefined,
  ) {
    this.byWorkload = indexBy(pods, (pod) => possibleWorkloads(pod, ownerOf(pod)));
  }

  /** A pod is foreign if it provably belongs to something other than the target. */
  ownershipFor(target: ObjectReference): Ownership {
    const { pods } = this;
    const proven = this.byWorkload.get(refText(target)) ?? [];
    // A custom resource may own its pods through any chain of other objects.
    if (proven.length === pods.length || !knownTargetKind(target))
      return { ownPods: pods, foreignPods: [], foreignOwners: [] };
    this.owners ??= groupByOwner(pods, this.ownerOf);
    // With no pod known to be the target's, one without an owner proves nothing.
    const ownPods =
      proven.length > 0 ? proven : (this.owners.find(({ owner }) => !owner)?.pods ?? []);
    const own = new Set(ownPods);
    const isOwn = (pod: Pod): boolean => own.has(pod);
    const foreignOwners = this.owners
      .map((group) =>
        group.pods.some(isOwn)
          ? { ...group, pods: group.pods.filter((pod) => !isOwn(pod)) }
          : group,
      )
      .filter((group) => group.pods.length > 0);
    return { ownPods, foreignPods: pods.filter((pod) => !isOwn(pod)), foreignOwners };
  }
}
