import * as v from 'valibot';
import { groupOf, optional, text, type ObjectReference } from '../../kube/objects/fields.ts';
import type { ApiResource } from '../../kube/target.ts';
import { unique } from '../../util/lists.ts';
import { parseWith } from '../../util/schema.ts';
import { asList } from './answers.ts';
import { ApiError, isAbsence } from './api-error.ts';
import { apiPath } from './paths.ts';
import { orError, type Reader } from './reader.ts';

const groupVersion = v.object({ groupVersion: text });
const apiGroup = v.object({
  versions: v.array(groupVersion),
  preferredVersion: optional(groupVersion),
});
const resourceList = v.pipe(
  v.unknown(),
  v.transform((answer) => asList(answer, 'resources')),
  v.object({ resources: v.nullish(v.array(v.object({ name: text, kind: text })), []) }),
);

function discover<Schema extends v.GenericSchema>(
  reader: Reader,
  groupOrVersion: string,
  schema: Schema,
) {
  const path = apiPath(groupOrVersion, []);
  return reader.once(path, () =>
    orError(reader.client.get(path).then((raw) => parseWith(schema, raw))),
  );
}

/** A group's versions, the preferred one first. Only the group in question is ever asked about. */
export async function versionsOf(reader: Reader, group: string): Promise<string[] | ApiError> {
  if (group === '') return ['v1'];
  const found = await discover(reader, group, apiGroup);
  if (found instanceof ApiError) return found;
  return unique(
    [found.preferredVersion ?? [], found.versions].flat().map((entry) => entry.groupVersion),
  );
}

/** The resource of a kind; undefined if the cluster has none. The stated version is only a hint. */
export async function resourceOf(
  reader: Reader,
  { apiVersion = '', kind }: Omit<ObjectReference, 'name'>,
): Promise<(ApiResource & { scalable: boolean }) | ApiError | undefined> {
  const group = groupOf(apiVersion);
  if (!/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$|^$/.test(group)) return undefined;
  const [versions] = await Promise.all([
    versionsOf(reader, group),
    /\/v\w+$/.test(apiVersion) && discover(reader, apiVersion, resourceList),
  ]);
  if (versions instanceof ApiError) return isAbsence(versions) ? undefined : versions;
  let failure: ApiError | undefined;
  for (const version of versions) {
    const listed = await discover(reader, version, resourceList);
    if (listed instanceof ApiError) {
      failure = listed;
      continue;
    }
    const plural = listed.resources.find(
      (entry) => entry.kind === kind && !entry.name.includes('/'),
    )?.name;
    const scalable = listed.resources.some(({ name }) => name === `${plural ?? ''}/scale`);
    if (plural) return { apiVersion: version, kind, plural, scalable };
  }
  return failure;
}
