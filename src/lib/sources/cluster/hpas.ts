import { resourceName, type ApiResource } from '../../kube/target.ts';
import { RESOURCES } from '../../snapshot/collections.ts';
import { maskUrls } from '../../snapshot/mask-urls.ts';
import type { Selection } from '../../snapshot/selection.ts';
import { ApiError, asUserError, isAbsence } from './api-error.ts';
import type { Reader } from './reader.ts';

/** Servers before 1.23 have no autoscaling/v2. */
const VERSIONS = ['v2', 'v2beta2', 'v1'];

/**
 * Reads every HPA in scope, since a neighbour can stop the one asked about. Without these there is
 * nothing to say, so a failure here is the command's failure. Returns the resource that answered.
 */
export async function readHpas(
  reader: Reader,
  { namespace, names }: Selection,
): Promise<ApiResource> {
  const fatal = (error: ApiError) =>
    asUserError(
      error,
      maskUrls(reader.client.connection.cluster.server),
      `get and list ${resourceName(RESOURCES.hpas)}`,
    );
  let missing = new ApiError(404, 'not found');
  for (const version of VERSIONS) {
    const resource = { ...RESOURCES.hpas, apiVersion: `autoscaling/${version}` };
    const listed = await reader.list('hpas', resource, { namespace });
    if (!(listed instanceof ApiError)) return resource;
    missing = listed;
    if (listed.status === 404) continue;
    const byName = namespace !== undefined && names.length > 0 && names.every(({ kind }) => !kind);
    if (listed.status !== 403 || !byName) throw fatal(listed);
    for (const answer of await Promise.all(
      names.map(({ name }) => reader.get('hpas', resource, namespace, name)),
    )) {
      if (answer instanceof ApiError && !isAbsence(answer)) throw fatal(answer);
    }
    reader.noteList(namespace, resource, listed);
    return resource;
  }
  throw fatal(missing);
}
