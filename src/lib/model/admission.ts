import { admit, type CollectionName, type Item } from './collections.ts';
import { toAutoscalingV2 } from './hpa-versions.ts';
import { bearsOnScaling, type KubeEvent } from './objects/event.ts';

/** An API object as a snapshot keeps it; undefined if it is of no use. Throws InvalidField. */
export function admitObject<Name extends CollectionName>(
  collection: Name,
  raw: object,
): Item<Name> | undefined {
  const item = admit(collection, collection === 'hpas' ? toAutoscalingV2(raw) : raw);
  return collection === 'events' && !bearsOnScaling(item as KubeEvent) ? undefined : item;
}
