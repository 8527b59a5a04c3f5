// Finds the objects that point at a workload, without going through all of them for each HPA.
import { groupBy } from '../../util/lists.ts';

interface Reference {
  kind?: string;
  name?: string;
}

export function referenceKey(namespace: string, { kind, name }: Reference = {}): string {
  return JSON.stringify([namespace, kind, name]);
}

/** A function for `Store.derived`, which groups objects by the `referenceKey` of their target. */
export function byTarget<T extends { metadata: { namespace: string } }>(
  targetOf: (item: T) => Reference | undefined,
): (items: T[]) => Map<string, T[]> {
  return (items) =>
    groupBy(items.filter(targetOf), (item) =>
      referenceKey(item.metadata.namespace, targetOf(item)),
    );
}
