import { unique } from '../util/lists.ts';
import type { ObjectReference } from './objects/fields.ts';
import type { Workload } from './objects/workload.ts';
import { nearNames } from '../util/words.ts';

/** What a mistyped target may have meant, as "apiVersion Kind/name", the likeliest first. */
export function similarTargets(target: ObjectReference, workloads: Workload[]): string[] {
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
  return unique(
    similar.map(({ apiVersion, kind, metadata }) => `${apiVersion} ${kind}/${metadata.name}`),
  );
}
