import { groupBy } from '../util/lists.ts';
import { nearNames } from '../util/words.ts';
import type { ObjectReference } from './objects/fields.ts';
import type { Workload } from './objects/workload.ts';
import { referenceTo, targetKey } from './target.ts';

/** What a mistyped target may have meant,  the likeliest first. */
export function similarTargets(target: ObjectReference, workloads: Workload[]): ObjectReference[] {
  const standalone = workloads.filter(
    ({ kind, metadata }) => kind === target.kind || !metadata.ownerReferences?.length,
  );
  const names = nearNames(
    target.name,
    standalone.map(({ metadata }) => metadata.name),
  );
  const similar = names.flatMap((name) =>
    standalone.filter(({ metadata }) => metadata.name === name),
  );
  const byKey = groupBy(similar.map(referenceTo), targetKey);
  return [...byKey.values()].flatMap((same) => same.slice(0, 1));
}
