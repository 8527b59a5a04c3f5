import { refText } from '../kube/hpa.ts';
import type { ObjectReference } from '../kube/objects/fields.ts';
import type { Pod } from '../kube/objects/pod.ts';
import { groupByOwner, possibleWorkloads, type OwnedPods, type Owner } from '../kube/pod.ts';
import { knownTargetKind } from '../kube/target.ts';
import { indexBy } from '../util/lists.ts';
import type { Subject } from './subject.ts';

type Ownership = Pick<Subject, 'ownPods' | 'foreignPods' | 'foreignOwners'>;

/** `some` must be in the same order as `all`, which saves a look-up for each pod. */
function allBut(all: Pod[], some: Pod[]): Pod[] {
  let next = 0;
  return all.filter((pod) => {
    if (pod !== some[next]) return true;
    next++;
    return false;
  });
}

/** The pods that a selector matches, sorted by owner once for all the HPAs that select them. */
export class PodSet {
  private readonly byWorkload: Map<string, Pod[]>;
  private owners?: OwnedPods[];
  private groupsOf?: Map<Pod, OwnedPods[]>;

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
    this.groupsOf ??= indexBy(this.owners, (group) => group.pods);
    const { groupsOf } = this;
    const ownGroups = new Set(ownPods.flatMap((pod) => groupsOf.get(pod) ?? []));
    const own = new Set(ownPods);
    const foreignOwners = this.owners
      .map((group) =>
        ownGroups.has(group)
          ? { ...group, pods: group.pods.filter((pod) => !own.has(pod)) }
          : group,
      )
      .filter((group) => group.pods.length > 0);
    return { ownPods, foreignPods: allBut(pods, ownPods), foreignOwners };
  }
}
