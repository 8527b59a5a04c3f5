import { hpaKey, normalizeHpa, type Hpa } from '../kube/hpa.ts';
import { occurrences, type KubeEvent } from '../kube/objects/event.ts';
import type { Pod, PodMetrics } from '../kube/objects/pod.ts';
import { foreignPods, ownerOf } from '../kube/pod.ts';
import { parseSelector, type Selector } from '../kube/selector.ts';
import { scaleFromSubresource, scaleFromWorkload, targetKey } from '../kube/target.ts';
import { groupBy, remembered } from '../util/lists.ts';
import { aboutList, aboutTarget, gapOf, type Gap } from './gap.ts';
import { LabelIndex } from './label-index.ts';
import { byNamespaceAndName, type Store } from './store.ts';
import type { Rival, Subject } from './subject.ts';

interface Resolved extends Pick<Subject, 'hpa' | 'workload' | 'scale' | 'pods'> {
  selector?: Selector;
  subject?: Subject;
}

export function resolveTarget(store: Store, hpa: Hpa): Pick<Subject, 'workload' | 'scale'> {
  const key = targetKey(hpa.target);
  const workload = store.get('workloads', hpa.namespace, key);
  const subresource = store.get('scales', hpa.namespace, key);
  if (subresource) return { workload, scale: scaleFromSubresource(subresource) };
  return { workload, scale: workload && scaleFromWorkload(workload) };
}

const labelsOf = ({ metadata }: Pod | PodMetrics) => metadata.labels;

/** One namespace, indexed once so that a thousand HPAs cost no more each than one. */
class NamespaceIndex {
  readonly revision: number;
  private readonly resolved = new Map<string, Resolved>();
  private readonly byTarget: Map<string, Resolved[]>;
  private readonly claims = new Map<Pod, Resolved[]>();
  private readonly straySamples: LabelIndex<PodMetrics>;
  private readonly events: Map<string, KubeEvent[]>;

  constructor(
    private readonly store: Store,
    private readonly namespace: string,
  ) {
    this.revision = store.revision(namespace);
    const pods = new LabelIndex(store.list('pods', namespace).sort(byNamespaceAndName), labelsOf);
    for (const object of store.list('hpas', namespace).sort(byNamespaceAndName)) {
      const hpa = normalizeHpa(object);
      const target = resolveTarget(store, hpa);
      const selector = target.scale?.selector ? parseSelector(target.scale.selector) : undefined;
      const entry = { hpa, selector, pods: selector ? pods.select(selector) : [], ...target };
      this.resolved.set(hpa.name, entry);
      for (const pod of entry.pods) remembered(this.claims, pod, () => []).push(entry);
    }
    this.byTarget = groupBy(this.resolved.values(), ({ hpa }) => targetKey(hpa.target));
    this.straySamples = new LabelIndex(
      store
        .list('podMetrics', namespace)
        .filter(({ metadata }) => !store.get('pods', namespace, metadata.name)),
      labelsOf,
    );
    this.events = groupBy(
      store
        .list('events', namespace)
        .sort((a, b) => occurrences(a).last - occurrences(b).last || byNamespaceAndName(a, b)),
      ({ involvedObject }) => `${involvedObject.kind ?? ''}/${involvedObject.name ?? ''}`,
    );
  }

  subject(name: string): Subject | undefined {
    const entry = this.resolved.get(name);
    return entry && (entry.subject ??= this.surround(entry));
  }

  private surround(entry: Resolved): Subject {
    const { name } = entry.hpa;
    const { store, namespace } = this;
    const { hpa, workload, scale, selector, pods } = entry;
    const { uid } = hpa.object.metadata;
    return {
      hpa,
      workload,
      scale,
      pods,
      targetGap: scale ? undefined : this.targetGap(hpa),
      selectorIsValid: selector !== undefined,
      foreignPods: foreignPods(pods, hpa.target, this.ownerOf),
      podsGap:
        store.gap(namespace, aboutList('pods')) ?? store.gap(namespace, aboutList('pods', name)),
      podMetrics: [
        ...pods.flatMap(({ metadata }) => store.get('podMetrics', namespace, metadata.name) ?? []),
        ...(selector ? this.straySamples.select(selector) : []),
      ],
      rivals: this.rivalsOf(entry),
      // Events outlive their object, so those of an earlier HPA of this name are left out.
      events: this.eventsAbout('HorizontalPodAutoscaler', name).filter(
        ({ involvedObject }) => !uid || (involvedObject.uid ?? uid) === uid,
      ),
      eventsAbout: this.eventsAbout,
      ownerOf: this.ownerOf,
      store,
    };
  }

  private readonly eventsAbout = (kind: string, name: string): KubeEvent[] =>
    this.events.get(`${kind}/${name}`) ?? [];

  private readonly ownerOf = (pod: Pod) => {
    const owner = ownerOf(pod);
    if (owner?.kind !== 'ReplicaSet') return owner;
    const set = this.store.get('workloads', this.namespace, `apps/ReplicaSet/${owner.name}`);
    return set?.metadata.ownerReferences?.[0] ?? owner;
  };

  private targetGap(hpa: Hpa): Gap {
    const about = aboutTarget(hpa.target);
    return this.store.gap(this.namespace, about) ?? gapOf(this.namespace, about, 'NotInFiles');
  }

  private rivalsOf(entry: Resolved): Rival[] {
    const sameTarget = this.byTarget.get(targetKey(entry.hpa.target)) ?? [];
    const claimants = entry.pods.flatMap((pod) => this.claims.get(pod) ?? []);
    if (sameTarget.length === 1 && claimants.length === entry.pods.length) return [];
    return [...new Set([...sameTarget, ...claimants])]
      .filter((other) => other !== entry)
      .map((other) => ({
        hpa: other.hpa,
        scale: other.scale,
        sameTarget: sameTarget.includes(other),
        sharedPods: claimants.filter((claimant) => claimant === other).length,
      }));
  }
}

/** Resolves HPAs against a store. A namespace is indexed again only after it has changed. */
export class Inventory {
  private readonly namespaces = new Map<string, NamespaceIndex>();

  constructor(readonly store: Store) {}

  subject(namespace: string, name: string): Subject | undefined {
    const known = this.namespaces.get(namespace);
    const index =
      known?.revision === this.store.revision(namespace)
        ? known
        : new NamespaceIndex(this.store, namespace);
    this.namespaces.set(namespace, index);
    return index.subject(name);
  }

  subjects(keys: readonly string[]): Subject[] {
    const byKey = new Map(
      this.store.list('hpas').map(({ metadata }) => [hpaKey(metadata), metadata]),
    );
    return keys.flatMap((key) => {
      const metadata = byKey.get(key);
      return (metadata && this.subject(metadata.namespace, metadata.name)) ?? [];
    });
  }
}
