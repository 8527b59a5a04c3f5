import type { Hpa } from '../../kube/hpa.ts';
import { groupOf } from '../../kube/objects/fields.ts';
import { similarTargets } from '../../kube/similar-targets.ts';
import {
  knownTargetKind,
  resourceName,
  TARGET_KINDS,
  targetKey,
  type ApiResource,
} from '../../kube/target.ts';
import { aboutTarget, gapOf, type Gap } from '../../snapshot/gap.ts';
import { throughout, type Scope } from '../../snapshot/needs/inputs.ts';
import type { ListNeed } from '../../snapshot/needs/need.ts';
import { groupBy } from '../../util/lists.ts';
import { asObject } from './answers.ts';
import { ApiError, isAbsence } from './api-error.ts';
import { resourceOf } from './discovery.ts';
import { resourcePath } from './paths.ts';
import { isRefusal, orError, type Reader } from './reader.ts';

async function noteAbsent(
  reader: Reader,
  { namespace, target }: Hpa,
  cause: Gap['cause'],
  own?: ApiResource,
): Promise<void> {
  const likely = [...TARGET_KINDS.slice(0, 2), ...(own ? [own] : [])];
  // One list for all the missing targets of a namespace, so that it is indexed once.
  const key = `workloads in ${namespace} among ${likely.map(resourceName).join()}`;
  const workloads = await reader.once(key, async () => {
    const lists = await Promise.all(
      likely.map((resource) => reader.list('workloads', resource, { namespace })),
    );
    return lists.flatMap((listed) => (listed instanceof ApiError ? [] : listed.items));
  });
  const similar = similarTargets(target, workloads);
  reader.store.put('gaps', gapOf(namespace, aboutTarget(target), cause, { similar }));
}

/** The /scale subresource, which is what the controller reads. */
async function readScale(
  reader: Reader,
  hpa: Hpa,
  resource: ApiResource,
  permission: string,
): Promise<void> {
  const { namespace, target } = hpa;
  const path = resourcePath(resource, { namespace }, target.name, 'scale');
  const answer = await reader.once(path, () => orError(reader.client.get(path).then(asObject)));
  if (!(answer instanceof ApiError)) reader.keep('scales', resource, answer);
  else if (isAbsence(answer)) await noteAbsent(reader, hpa, 'NotFound', resource);
  else reader.note(namespace, aboutTarget(target), answer, permission);
}

/** The scale may answer where the object does not, and that must not pass for having read it. */
function noteFailedObject(
  reader: Reader,
  { namespace, target: { kind, name } }: Hpa,
  answer: unknown,
): void {
  if (answer instanceof ApiError && !isRefusal(answer))
    reader.note(namespace, { type: 'Object', kind, name }, answer, '');
}

async function readCustomTarget(reader: Reader, hpa: Hpa, withObject: boolean): Promise<void> {
  const { namespace, target } = hpa;
  const resource = await resourceOf(reader, target);
  if (resource instanceof ApiError) {
    reader.note(namespace, aboutTarget(target), resource, 'use API discovery');
    return;
  }
  if (!resource?.scalable) return noteAbsent(reader, hpa, resource ? 'NoScale' : 'UnknownKind');
  await Promise.all([
    readScale(reader, hpa, resource, `get ${resourceName(resource)}/scale`),
    withObject &&
      reader
        .get('workloads', resource, namespace, target.name)
        .then((found) => noteFailedObject(reader, hpa, found)),
  ]);
}

/** A built-in kind's scale follows from the object, so one list serves every HPA on that kind. */
async function readBuiltInTargets(
  reader: Reader,
  hpas: Hpa[],
  resource: ApiResource,
  scope: string | undefined,
): Promise<void> {
  const listed =
    hpas.length > 1 ? await reader.list('workloads', resource, { namespace: scope }) : undefined;
  const complete = listed !== undefined && !(listed instanceof ApiError);
  await Promise.all(
    hpas.map(async (hpa) => {
      const { namespace, target } = hpa;
      if (reader.store.get('workloads', namespace, targetKey(target))) return;
      const found = complete
        ? undefined
        : await reader.get('workloads', resource, namespace, target.name);
      if (found && !(found instanceof ApiError)) return;
      const malformed = reader.store.gap(namespace, {
        type: 'Object',
        kind: target.kind,
        name: target.name,
      });
      noteFailedObject(reader, hpa, found);
      if (!malformed && (complete || (found && isAbsence(found))))
        await noteAbsent(reader, hpa, 'NotFound', resource);
      else await readScale(reader, hpa, resource, `get ${resourceName(resource)}`);
    }),
  );
}

/** Reads the target of every HPA. Of a neighbour, only the selector matters. */
export async function readTargets(
  reader: Reader,
  hpas: Hpa[],
  selected: Set<Hpa>,
  scope: string | undefined,
): Promise<void> {
  const byKind = groupBy(hpas, ({ target }) => knownTargetKind(target));
  await Promise.all(
    [...byKind].map(([kind, group]) =>
      kind?.builtIn
        ? readBuiltInTargets(reader, group, kind, scope)
        : Promise.all(group.map((hpa) => readCustomTarget(reader, hpa, selected.has(hpa)))),
    ),
  );
}

/** One list for each kind of target. `reader` remembers which resource a custom kind is. */
export async function targetListNeeds(reader: Reader, scope: Scope): Promise<ListNeed[]> {
  const byKind = groupBy(
    scope.hpas,
    ({ target }) => `${groupOf(target.apiVersion)}/${target.kind}`,
  );
  const needs = [...byKind.values()].map(async (hpas): Promise<ListNeed[]> => {
    const target = hpas[0]?.target;
    const known = target && knownTargetKind(target);
    const resource = known?.builtIn
      ? { ...known, scalable: true }
      : target && (await resourceOf(reader, target));
    if (resource instanceof ApiError || !resource?.scalable) return [];
    return [throughout({ ...scope, hpas }, { collection: 'workloads', resource, query: {} })];
  });
  return (await Promise.all(needs)).flat();
}
