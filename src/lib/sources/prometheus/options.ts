// What a user can say about their Prometheus.
import { UserError } from '../../util/errors.ts';

export interface ServiceAddress {
  namespace: string;
  name: string;
  /** A number or a port's name. Without one, the Service is asked. */
  port?: string;
  /** What comes before /api/v1, as on Mimir and a VictoriaMetrics cluster. */
  prefix: string;
  isTls?: boolean;
}

export interface PrometheusOptions {
  /** Without one, the cluster is searched. */
  address?: URL | ServiceAddress;
  /** By lower-case name. */
  headers: Record<string, string>;
  certificateAuthority?: string;
  /** PromQL label matchers that pick one cluster. */
  matchers: string[];
}

/** No Prometheus was named, and the search found none that answers. */
export class NoPrometheus extends UserError {}

export const TENANT = 'x-scope-orgid';

const NAME = /[a-z0-9](?:[-a-z0-9]*[a-z0-9])?/.source;
/** No segment of the prefix starts with a dot, so it cannot lead out of the Service's proxy. */
const SERVICE = new RegExp(
  `^(?:svc|services?)/(${NAME})/(https:)?(${NAME})(?::(${NAME}))?((?:/\\w[\\w.:-]*)*)/?$`,
);

export function parseAddress(text: string): URL | ServiceAddress | undefined {
  if (/^https?:\/\//i.test(text)) return URL.canParse(text) ? new URL(text) : undefined;
  const [, namespace, scheme, name = '', port, prefix = ''] = SERVICE.exec(text) ?? [];
  return namespace ? { namespace, name, port, prefix, isTls: scheme !== undefined } : undefined;
}

export function serviceText({ namespace, name, port, prefix, isTls }: ServiceAddress): string {
  return `svc/${namespace}/${isTls ? 'https:' : ''}${name}${port ? `:${port}` : ''}${prefix}`;
}

/** `Name: value` as curl takes it, or `Name=value`. */
export function parseHeader(text: string): [string, string] | undefined {
  const [, name, value = ''] = /^\s*([\w-]+)\s*[:=]\s*([ -~]*?)\s*$/.exec(text) ?? [];
  return name ? [name.toLowerCase(), value] : undefined;
}
