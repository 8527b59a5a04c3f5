// The three ways to a Prometheus. Only here is it decided where the cluster's credentials go.
import { readFileSync } from 'node:fs';
import querystring from 'node:querystring';
import { UserError, whyFileFailed } from '../../util/errors.ts';
import { shellWord } from '../../util/safe-text.ts';
import type { Client } from '../cluster/client.ts';
import { loadCredentials, type Credentials } from '../cluster/connection/credentials.ts';
import type { Connection } from '../cluster/connection/kubeconfig.ts';
import { systemAuthorities } from '../cluster/connection/system-authorities.ts';
import { serviceText, TENANT, type PrometheusOptions, type ServiceAddress } from './options.ts';

export interface Endpoint {
  /** For people. It holds no secret. */
  name: string;
  /** What /api/v1 is added to. Its parameters go with every query. */
  base: URL;
  headers: Record<string, string>;
  credentials: () => Promise<Credentials>;
  /** What to do when it turns us away, or cannot be reached. */
  ifDenied: string;
  ifUnreachable: string;
}

const GIVE_A_TOKEN =
  'Put a token in KUBECTL_HPA_PROMETHEUS_TOKEN, or give --prometheus-header or --prometheus-tenant.';

function readAuthority(file: string | undefined): string[] {
  if (file === undefined) return [];
  const refusal = (why: string) =>
    new UserError(`cannot read ${file}: ${why}`, 'Check --prometheus-ca.');
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw refusal(whyFileFailed(error));
  }
  if (!text.includes('-----BEGIN')) throw refusal('it holds no PEM certificate');
  return [text];
}

/** TLS settings and a proxy for a server, with no identity. */
function anonymous(cluster: Connection['cluster'], authorities: string[]): Promise<Credentials> {
  const trusted = Buffer.from(authorities.join('\n')).toString('base64');
  return loadCredentials({
    cluster: { ...cluster, 'certificate-authority-data': trusted || undefined },
    user: {},
    namespace: '',
  });
}

/** A URL gets what the user gave for it, and nothing of the cluster's. */
export function atUrl(url: URL, options: PrometheusOptions): Endpoint {
  const prefix = url.pathname.replace(/(\/api\/v1(\/query(_range)?)?)?\/*$/, '');
  const login = querystring.unescape(`${url.username}:${url.password}`);
  const authorities = readAuthority(options.certificateAuthority);
  let credentials: Promise<Credentials> | undefined;
  return {
    name: url.origin + prefix,
    base: new URL(url.origin + prefix + url.search),
    headers: {
      ...(login !== ':' && {
        authorization: `Basic ${Buffer.from(login).toString('base64')}`,
      }),
      ...options.headers,
    },
    credentials: () => (credentials ??= anonymous({ server: url.origin }, authorities)),
    ifDenied: `${GIVE_A_TOKEN} The cluster's credentials are never sent to a URL.`,
    ifUnreachable: 'Check the address, and that a port-forward to it still runs.',
  };
}

function portForward(
  { namespace, name, port, prefix, isTls }: ServiceAddress,
  flags: string[],
): string {
  const words = [
    'kubectl',
    ...flags,
    '-n',
    namespace,
    'port-forward',
    `svc/${name}`,
    `9090:${port ?? '9090'}`,
  ];
  const url = `http${isTls ? 's' : ''}://localhost:9090${prefix}`;
  return `Run ${words.map(shellWord).join(' ')} and add --prometheus ${shellWord(url)}`;
}

/** Through the API server, which checks the cluster's credentials and does not pass them on. */
export function atService(
  service: ServiceAddress,
  client: Client,
  { headers }: PrometheusOptions,
  kubectlFlags: string[],
): Endpoint {
  const { namespace, name, port, prefix, isTls } = service;
  const id = [isTls && 'https', name, port].filter(Boolean).join(':');
  const server = client.connection.cluster.server.replace(/\/$/, '');
  // The API server would take it for a login to the cluster.
  const { authorization, ...passedOn } = headers;
  const instead = portForward(service, kubectlFlags);
  return {
    name: serviceText(service),
    base: new URL(`${server}/api/v1/namespaces/${namespace}/services/${id}/proxy${prefix}`),
    // Mimir wants a tenant even where it has only the one.
    headers: { ...(prefix === '/prometheus' && { [TENANT]: 'anonymous' }), ...passedOn },
    credentials: () => client.credentials(),
    ifDenied: `${instead} (a token for Prometheus cannot pass the proxy), or ask for the role in deploy/rbac-prometheus.yaml.`,
    ifUnreachable: `${instead} (a NetworkPolicy may keep the API server out).`,
  };
}

/** The cluster's own OpenShift route takes the cluster's token, as `oc` sends it. No certificate goes there. */
export function atRoute(host: string, client: Client, options: PrometheusOptions): Endpoint {
  const base = new URL(`https://${host}`);
  const { cluster } = client.connection;
  const ofCluster = cluster['certificate-authority-data'];
  const authorities = [
    ...readAuthority(options.certificateAuthority),
    ...(ofCluster
      ? [Buffer.from(ofCluster, 'base64').toString()]
      : readAuthority(cluster['certificate-authority'])),
    ...systemAuthorities().ca,
  ];
  const connection = {
    server: base.origin,
    'proxy-url': cluster['proxy-url'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
  };
  let plain: Promise<Credentials> | undefined;
  const credentials = async (): Promise<Credentials> => {
    const own = (await client.credentials()).headers.authorization;
    const token = typeof own === 'string' && own.startsWith('Bearer ') ? own : undefined;
    const authorization = options.headers.authorization ?? token;
    plain ??= anonymous(connection, authorities);
    return { ...(await plain), headers: authorization ? { authorization } : {} };
  };
  return {
    name: `the thanos-querier route (${base.origin})`,
    base,
    headers: options.headers,
    credentials,
    ifDenied:
      'It takes a token (oc login, not a client certificate) and the role cluster-monitoring-view.',
    ifUnreachable:
      "Check that the cluster's routes can be reached from here, or give --prometheus.",
  };
}
