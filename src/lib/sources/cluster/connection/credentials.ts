import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf, UserError } from '../../../util/errors.ts';
import { MINUTE, timeOf } from '../../../util/time.ts';
import type { UserEntry } from './kubeconfig-files.ts';
import type { Connection } from './kubeconfig.ts';
import { proxyFromEnvironment } from './proxy.ts';

/** TLS material, an agent and headers for one identity, until `expires`. */
export interface Credentials {
  options: RequestOptions;
  headers: Record<string, string | string[]>;
  proxied: boolean;
  expires: number;
}

function impersonationHeaders(user: UserEntry): Credentials['headers'] {
  const extras = Object.entries(user['as-user-extra'] ?? {}).map(
    ([key, values]) =>
      [`impersonate-extra-${encodeURIComponent(key).toLowerCase()}`, values] as const,
  );
  return {
    ...(user.as && { 'impersonate-user': user.as }),
    ...(user['as-uid'] && { 'impersonate-uid': user['as-uid'] }),
    ...(user['as-groups']?.length && { 'impersonate-group': user['as-groups'] }),
    ...Object.fromEntries(extras),
  };
}

const base64 = (pem: string | undefined) => pem && Buffer.from(pem).toString('base64');

/** Turns what the client library does not handle like kubectl into a plain token or certificate. */
async function plainIdentity({
  user,
  cluster,
}: Connection): Promise<{ user: UserEntry; expires: number }> {
  const { exec, tokenFile, as, ...plain } = user;
  // kubectl sends no credentials in the clear.
  if (cluster.server.startsWith('http:')) return { user: {}, expires: Infinity };
  if (tokenFile) {
    return {
      user: { ...plain, token: readFileSync(tokenFile, 'utf8').trim() },
      expires: Date.now() + MINUTE,
    };
  }
  const hasOwn =
    plain.token ??
    plain.username ??
    plain['client-certificate'] ??
    plain['client-certificate-data'];
  if (!exec || hasOwn)
    return { user: plain, expires: plain['auth-provider'] ? Date.now() + MINUTE : Infinity };
  const { runExecPlugin } = await import('./exec-plugin.ts');
  const issued = await runExecPlugin(exec, cluster);
  const expires = timeOf(issued.expirationTimestamp) ?? Infinity;
  return {
    user: {
      token: issued.token,
      'client-certificate-data': base64(issued.clientCertificateData),
      'client-key-data': base64(issued.clientKeyData),
    },
    // One that arrives expired, as under clock skew, is used until the server refuses it.
    expires: expires > Date.now() ? expires : Infinity,
  };
}

export function canRenew({ user, cluster }: Connection): boolean {
  return (
    cluster.server.startsWith('https:') &&
    Boolean(user.tokenFile ?? (user.token ? undefined : user.exec))
  );
}

export async function loadCredentials(connection: Connection): Promise<Credentials> {
  const { cluster } = connection;
  const server = new URL(cluster.server);
  const proxy = cluster['proxy-url'] ?? proxyFromEnvironment(server, process.env);
  try {
    const { user, expires } = await plainIdentity(connection);
    // The library refuses plain HTTP unless it is told that there is nothing to verify.
    const insecure = cluster['insecure-skip-tls-verify'] ?? server.protocol === 'http:';
    const config = new KubeConfig();
    config.loadFromString(
      JSON.stringify({
        clusters: [
          {
            name: 'chosen',
            cluster: { ...cluster, 'proxy-url': proxy, 'insecure-skip-tls-verify': insecure },
          },
        ],
        users: [{ name: 'chosen', user }],
        contexts: [{ name: 'chosen', context: { cluster: 'chosen', user: 'chosen' } }],
        'current-context': 'chosen',
      }),
    );
    const applied: RequestOptions = {};
    await config.applyToHTTPSOptions(applied);
    const { headers, auth, ...options } = applied;
    Object.assign(options.agent ?? {}, { keepAlive: true });
    const bearer = (headers as Record<string, string | undefined> | undefined)?.Authorization;
    const authorization = bearer ?? (auth && `Basic ${base64(auth) ?? ''}`);
    return {
      options,
      headers: {
        ...(authorization && { authorization }),
        ...impersonationHeaders(connection.user),
      },
      proxied: proxy !== undefined,
      expires,
    };
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `cannot load the credentials: ${messageOf(error)}`,
      'Check the paths and the user in the kubeconfig.',
    );
  }
}
