import { nameOf, type CollectionName, type Item } from '../../../snapshot/collections.ts';
import type { Entry } from '../../../snapshot/entry.ts';
import type { Store } from '../../../snapshot/store.ts';

export type Observation = Entry extends infer Each
  ? Each extends Entry
    ? Omit<Each, 'time'>
    : never
  : never;

/** Where a watch's readers send what they see. */
export interface Sink {
  store: () => Store;
  take: (change: Observation) => void;
}

type Address = [collection: CollectionName, namespace: string, name: string];

/** The objects that one reader is responsible for. It passes on changes only. */
export class Mirror {
  private held = new Map<string, Address>();

  constructor(private readonly sink: Sink) {}

  put(collection: CollectionName, item: Item): void {
    const address: Address = [collection, item.metadata.namespace, nameOf(collection, item)];
    this.held.set(address.join('\0'), address);
    const known = this.sink.store().get(...address);
    if (!known || JSON.stringify(known) !== JSON.stringify(item))
      this.sink.take({ op: 'put', collection, item });
  }

  remove(collection: CollectionName, namespace: string, name: string): void {
    this.held.delete([collection, namespace, name].join('\0'));
    if (this.sink.store().get(collection, namespace, name))
      this.sink.take({ op: 'remove', collection, namespace, name });
  }

  /** Holds exactly these from now on, in the given namespaces or in all. */
  replace(items: [CollectionName, Item][], namespaces?: string[]): void {
    const isAffected = ([, namespace]: Address): boolean => namespaces?.includes(namespace) ?? true;
    const before = [...this.held].filter(([, address]) => isAffected(address));
    for (const [key] of before) this.held.delete(key);
    for (const [collection, item] of items) this.put(collection, item);
    for (const [key, address] of before) if (!this.held.has(key)) this.remove(...address);
  }
}

export function contentsOf(store: Store, collections: CollectionName[]): [CollectionName, Item][] {
  return collections.flatMap((collection) =>
    store.list(collection).map((item): [CollectionName, Item] => [collection, item]),
  );
}
