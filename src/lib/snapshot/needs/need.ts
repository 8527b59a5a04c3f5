// What each analysis needs read is declared in this folder. A single look and a watch both read by it.
import type { ApiResource } from '../../kube/target.ts';
import { RESOURCES, type CollectionName } from '../collections.ts';

export type Analysis =
  /** The HPAs as they are written. */
  | 'description'
  /** Their next sync, and what surrounds those that show trouble. */
  | 'decision'
  /** The same, with the metrics that the next sync would not get as far as. */
  | 'demand'
  /** Their next sync, and all that surrounds them. */
  | 'conflicts';

export interface Query {
  /** Undefined means all namespaces, or a resource that has none. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

interface NeedBase {
  collection: CollectionName;
  resource: ApiResource;
  /** It only adds detail, so failing to read it is no gap. */
  optional?: boolean;
}

export interface ListNeed extends NeedBase {
  query: Query;
  /** If it may not be listed across the cluster: the namespaces to list it in, each of them needed. */
  orInEach?: string[];
  /** The same, where any one of them will do. */
  orInAny?: string[];
}

export interface ObjectNeed extends NeedBase {
  namespace?: string;
  name: string;
}

export type Need = ListNeed | ObjectNeed;

export function listNeed(collection: keyof typeof RESOURCES, query: Query): ListNeed {
  return { collection, resource: RESOURCES[collection], query };
}

/** The lists to try when a list across the cluster is refused. */
export function fallbacksOf({ orInEach, orInAny, ...need }: ListNeed): ListNeed[] {
  if (need.query.namespace !== undefined) return [];
  return (orInEach ?? orInAny ?? []).map((namespace) => ({
    ...need,
    query: { ...need.query, namespace },
    optional: need.optional ?? orInAny !== undefined,
  }));
}
