import type { Workload } from '../../../kube/objects/workload.ts';
import { nameOf, type CollectionName, type Item } from '../../../snapshot/collections.ts';
import type { Entry } from '../../../snapshot/entry.ts';
import { Inventory } from '../../../snapshot/inventory.ts';
import { Store } from '../../../snapshot/store.ts';
import { scaleAfterWrite } from './scales.ts';

type WithoutTime<T> = T extends unknown ? Omit<T, 'time'> : never;
/** An entry that has yet to be dated. */
export type Observation = WithoutTime<Entry>;

type Address = [collection: CollectionName, namespace: string, name: string];

const keyOf = (address: Address): string => address.join('\0');

/** The objects that one stream or poll is responsible for. */
export class Share {
  private readonly held = new Map<string, Address>();

  constructor(
    private readonly mirror: Mirror,
    readonly isStreamed: boolean,
  ) {}

  holds(key: string): boolean {
    return this.held.has(key);
  }

  put(collection: CollectionName, item: Item): void {
    const address: Address = [collection, item.metadata.namespace, nameOf(collection, item)];
    const key = keyOf(address);
    this.held.set(key, address);
    // A poll's copy may be older than the stream's.
    if (this.isStreamed || !this.mirror.isStreamed(key)) this.mirror.put(address, item);
  }

  remove(...address: Address): void {
    const key = keyOf(address);
    this.held.delete(key);
    // A stream's word that it is gone outweighs a poll's copy.
    const isKept = this.isStreamed ? this.mirror.isStreamed(key) : this.mirror.isHeld(key);
    if (!isKept) this.mirror.remove(address);
  }

  /** Holds exactly what `source` has of these collections from now on, in the given namespaces or in all. */
  replace(source: Store, collections: CollectionName[], namespaces?: string[]): void {
    const before = [...this.held].filter(
      ([, [, namespace]]) => namespaces?.includes(namespace) ?? true,
    );
    for (const [key] of before) this.held.delete(key);
    for (const collection of collections)
      for (const item of source.list(collection)) this.put(collection, item);
    for (const [key, address] of before) if (!this.held.has(key)) this.remove(...address);
  }

  giveUp(): void {
    for (const address of [...this.held.values()]) this.remove(...address);
    this.mirror.shares.delete(this);
  }
}

/** A watch's copy of the cluster. It passes on changes only. */
export class Mirror {
  readonly store = new Store();
  readonly inventory = new Inventory(this.store);
  readonly shares = new Set<Share>();

  constructor(private readonly send: (observation: Observation) => void) {}

  share(of: 'stream' | 'poll'): Share {
    const share = new Share(this, of === 'stream');
    this.shares.add(share);
    return share;
  }

  isHeld(key: string): boolean {
    return [...this.shares].some((share) => share.holds(key));
  }

  isStreamed(key: string): boolean {
    return [...this.shares].some((share) => share.isStreamed && share.holds(key));
  }

  put(address: Address, item: Item): void {
    const [collection] = address;
    const known = this.store.get(...address);
    if (known && JSON.stringify(known) === JSON.stringify(item)) return;
    const scale =
      collection === 'workloads' ? scaleAfterWrite(this.store, item as Workload) : undefined;
    this.store.put(collection, item);
    this.send({ op: 'put', collection, item });
    if (scale) this.put(['scales', address[1], address[2]], scale);
  }

  remove(address: Address): void {
    if (!this.store.get(...address)) return;
    const [collection, namespace, name] = address;
    this.store.remove(...address);
    this.send({ op: 'remove', collection, namespace, name });
  }
}
