import { hpaKey, type Hpa } from '../../../kube/hpa.ts';
import { COLLECTION_NAMES, nameOf } from '../../../snapshot/collections.ts';
import { podMetricsNeeds, type Scope } from '../../../snapshot/needs/inputs.ts';
import type { Selection } from '../../../snapshot/selection.ts';
import { groupBy, remembered } from '../../../util/lists.ts';
import { readAdapterMetrics, readFailedApis } from '../metrics.ts';
import { readNeeds, readSurroundings } from '../read-needs.ts';
import { Reader, type ReadingClient } from '../reader.ts';
import { readTargets } from '../targets.ts';
import type { Mirror, Share } from './mirror.ts';
import { alignScale, withoutStreamedScale } from './scales.ts';

const SURROUNDINGS = COLLECTION_NAMES.filter(
  (name) => !['hpas', 'scales', 'pods', 'podMetrics', 'metricValues', 'apiServices'].includes(name),
);

/** What a poll has read. Calling it passes that on, which is left out if the link failed meanwhile. */
export type Delivery = () => void;

/** Reads what cannot be watched: metrics, the scale of a target whose object does not show it, and surroundings. */
export class Poller {
  private readonly shares = new Map<string, Share>();

  constructor(
    private readonly client: ReadingClient,
    private readonly mirror: Mirror,
  ) {}

  /** `namespaces` limits a poll to those; without it, it covers all. */
  async targets(hpas: Hpa[], namespaces: string[] | undefined): Promise<Delivery> {
    const { store } = this.mirror;
    const reader = new Reader(this.client);
    const unclear = withoutStreamedScale(hpas, store);
    await Promise.all(
      [...groupBy(unclear, ({ namespace }) => namespace)].map(([namespace, some]) =>
        readTargets(reader, some, new Set(), namespace),
      ),
    );
    return () => {
      for (const hpa of unclear) alignScale(reader.store, store, hpa);
      this.share('targets').replace(reader.store, ['scales', 'gaps'], namespaces);
    };
  }

  async metrics(scope: Scope, namespaces: string[] | undefined): Promise<Delivery> {
    const { store } = this.mirror;
    const reader = new Reader(this.client);
    const parts = namespaces
      ? [...groupBy(scope.hpas, ({ namespace }) => namespace)].map(([namespace, hpas]) => ({
          ...scope,
          namespace,
          hpas,
        }))
      : [scope];
    await Promise.all([
      readNeeds(
        reader,
        parts.flatMap((part) => podMetricsNeeds(part, store)),
      ),
      readAdapterMetrics(reader, scope.hpas, store),
    ]);
    await readFailedApis(reader, scope.hpas, store);
    return () =>
      this.share('metrics').replace(
        reader.store,
        ['podMetrics', 'metricValues', 'apiServices', 'gaps'],
        namespaces,
      );
  }

  async surroundings(hpas: Hpa[], selection: Selection): Promise<Delivery> {
    const reader = new Reader(this.client);
    const { store } = reader;
    await readSurroundings(
      reader,
      this.mirror.inventory.subjects(hpas.map(hpaKey)),
      selection,
      'decision',
    );
    // Of the workloads that came with a list, only those that act on others are of use.
    const acting = new Set(store.workloadsScalingOthers());
    for (const workload of store.list('workloads'))
      if (!acting.has(workload))
        store.remove('workloads', workload.metadata.namespace, nameOf('workloads', workload));
    return () => this.share('surroundings').replace(store, SURROUNDINGS);
  }

  private share(name: string): Share {
    return remembered(this.shares, name, () => this.mirror.share('poll'));
  }
}
