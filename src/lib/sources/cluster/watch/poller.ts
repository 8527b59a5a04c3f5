import { COLLECTION_NAMES, type CollectionName } from '../../../snapshot/collections.ts';
import type { Hpa } from '../../../kube/hpa.ts';
import { resolveTarget } from '../../../snapshot/inventory.ts';
import { groupBy } from '../../../util/lists.ts';
import type { Store } from '../../../snapshot/store.ts';
import type { Subject } from '../../../snapshot/subject.ts';
import { knownTargetKind, targetKey } from '../../../kube/target.ts';
import type { Client } from '../client.ts';
import { readFailedApis, readMetrics } from '../collect.ts';
import { Reader } from '../reader.ts';
import { readSurroundings } from '../surroundings.ts';
import { readTargets } from '../targets.ts';
import { contentsOf, Mirror, type Sink } from './mirror.ts';

const POLLED: CollectionName[] = ['scales', 'podMetrics', 'metricValues', 'apiServices', 'gaps'];
const WATCHED: CollectionName[] = ['hpas', 'workloads', 'pods'];
const SURROUNDINGS = COLLECTION_NAMES.filter((name) => ![...POLLED, ...WATCHED].includes(name));

function workloadOf(store: Store, { namespace, target }: Hpa) {
  return store.get('workloads', namespace, targetKey(target));
}

/** Reads what cannot be watched: metrics, and the scale of a target whose object does not show it. */
export class Poller {
  private readonly polled: Mirror;
  private readonly surroundings: Mirror;

  constructor(
    private readonly client: Client,
    private readonly sink: Sink,
  ) {
    this.polled = new Mirror(sink);
    this.surroundings = new Mirror(sink);
  }

  /** `scope` is where to list pod metrics whole; without it they are asked for by selector. Returns a function that passes the answers on. */
  async poll(
    hpas: Hpa[],
    scope: { namespace?: string } | undefined,
    namespaces: string[] | undefined,
  ): Promise<() => void> {
    const store = this.sink.store();
    const reader = new Reader(this.client);
    const unclear = hpas.filter(
      (hpa) => !workloadOf(store, hpa) || !knownTargetKind(hpa.target)?.builtIn,
    );
    this.client.forgetDeadGroups();
    await Promise.all(
      [...groupBy(unclear, ({ namespace }) => namespace)].map(([namespace, some]) =>
        readTargets(reader, some, new Set(), namespace),
      ),
    );
    for (const hpa of hpas) {
      const workload = workloadOf(store, hpa);
      if (workload) reader.store.put('workloads', workload);
    }
    const batches =
      scope && namespaces
        ? [...groupBy(hpas, ({ namespace }) => namespace)].map(([namespace, some]) => ({
            some,
            within: { namespace },
          }))
        : [{ some: hpas, within: scope }];
    await Promise.all(batches.map(({ some, within }) => readMetrics(reader, some, within)));
    await readFailedApis(reader, hpas);

    return () => {
      this.alignScales(reader, unclear);
      this.polled.replace(contentsOf(reader.store, POLLED), namespaces);
    };
  }

  private alignScales(reader: Reader, unclear: Hpa[]): void {
    const store = this.sink.store();
    for (const hpa of unclear) {
      const key = targetKey(hpa.target);
      const scale = reader.store.get('scales', hpa.namespace, key);
      const replicas = workloadOf(store, hpa)?.spec?.replicas;
      // The watch is ahead of this answer or level with it, so the count is taken from there.
      if (scale && replicas !== undefined && followsObject(store, hpa, scale.spec?.replicas ?? 0))
        scale.spec = { replicas };
      // A user who may get the target but not list its kind has no watch of it.
      const got = reader.store.get('workloads', hpa.namespace, key);
      const derived = got && !workloadOf(store, hpa) && resolveTarget(reader.store, hpa).scale;
      if (!scale && got && derived) {
        const status = { replicas: derived.statusReplicas, selector: derived.selector };
        reader.store.put('scales', {
          apiVersion: got.apiVersion,
          kind: got.kind,
          metadata: { namespace: hpa.namespace, name: got.metadata.name },
          spec: { replicas: derived.replicas },
          status,
        });
      }
    }
  }

  /** What the findings need about HPAs that show trouble. */
  async lookAround(subjects: Subject[]): Promise<void> {
    const reader = new Reader(this.client);
    await readSurroundings(reader, subjects, false);
    this.surroundings.replace(contentsOf(reader.store, SURROUNDINGS));
  }
}

/** Whether a custom kind keeps its count in spec.replicas, as nearly all do. */
export function followsObject(
  store: Store,
  { namespace, target }: Pick<Hpa, 'namespace' | 'target'>,
  scaled?: number,
): boolean {
  const key = targetKey(target);
  const inObject = store.get('workloads', namespace, key)?.spec?.replicas;
  return (
    inObject !== undefined &&
    inObject === (store.get('scales', namespace, key)?.spec?.replicas ?? scaled)
  );
}
