import type { Hpa } from '../../../kube/hpa.ts';
import { parseSelector } from '../../../kube/selector.ts';
import { knownTargetKind, type ApiResource } from '../../../kube/target.ts';
import { RESOURCES } from '../../../snapshot/collections.ts';
import { resolveTarget } from '../../../snapshot/inventory.ts';
import type { Selection } from '../../../snapshot/selection.ts';
import type { Store } from '../../../snapshot/store.ts';
import { ApiError } from '../api-error.ts';
import { FEW_HPAS, hpaEventsQuery } from '../collect.ts';
import { resourceOf } from '../discovery.ts';
import { readHpas } from '../hpas.ts';
import type { Reader } from '../reader.ts';
import type { Followed } from './stream.ts';

/** A few named HPAs are followed by their own selectors; more, by one list of the whole scope. */
export function isNarrow({ names }: Selection): boolean {
  return names.length > 0 && names.length <= FEW_HPAS;
}

export function hpaSources(selection: Selection, resource: ApiResource): Followed[] {
  return [
    {
      collection: 'hpas',
      resource,
      query: { namespace: selection.namespace },
      readByName: (reader) => readHpas(reader, selection),
    },
    { collection: 'events', resource: RESOURCES.events, query: hpaEventsQuery(selection) },
  ];
}

/** One source for each kind of target. `discovery` remembers which resource a custom kind is. */
export async function targetSources(
  hpas: Hpa[],
  selection: Selection,
  discovery: Reader,
): Promise<Followed[]> {
  const sources = hpas.map(async ({ target, namespace }): Promise<Followed[]> => {
    const known = knownTargetKind(target);
    const resource = known?.builtIn
      ? { ...known, scalable: true }
      : await resourceOf(discovery, target);
    if (resource instanceof ApiError || !resource?.scalable) return [];
    return [
      {
        collection: 'workloads',
        resource,
        query: { namespace: isNarrow(selection) ? namespace : selection.namespace },
      },
    ];
  });
  return (await Promise.all(sources)).flat();
}

export function podSources(hpas: Hpa[], selection: Selection, store: Store): Followed[] {
  if (!isNarrow(selection))
    return [
      { collection: 'pods', resource: RESOURCES.pods, query: { namespace: selection.namespace } },
    ];
  return hpas.flatMap((hpa): Followed | [] => {
    const labelSelector = resolveTarget(store, hpa).scale?.selector ?? '';
    return parseSelector(labelSelector)?.length
      ? {
          collection: 'pods',
          resource: RESOURCES.pods,
          query: { namespace: hpa.namespace, labelSelector },
        }
      : [];
  });
}
