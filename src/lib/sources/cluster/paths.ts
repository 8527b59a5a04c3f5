import type { ApiResource } from '../../kube/target.ts';
import type { Query } from '../../snapshot/needs/need.ts';

/** Every part is escaped, so that a name from the user or the cluster stays one path segment. */
export function apiPath(
  apiVersion: string,
  segments: string[],
  parameters: Record<string, string | undefined> = {},
): string {
  const root = apiVersion === 'v1' ? ['api', 'v1'] : ['apis', ...apiVersion.split('/')];
  const query = Object.entries(parameters)
    .flatMap(([name, value]) => (value ? `${name}=${encodeURIComponent(value)}` : []))
    .join('&');
  return `/${[...root, ...segments].map(encodeURIComponent).join('/')}${query && `?${query}`}`;
}

export function resourcePath(
  { apiVersion, plural }: ApiResource,
  { namespace, ...parameters }: Query & Record<string, string | undefined>,
  ...rest: string[]
): string {
  return apiPath(
    apiVersion,
    [...(namespace ? ['namespaces', namespace] : []), plural, ...rest],
    parameters,
  );
}
