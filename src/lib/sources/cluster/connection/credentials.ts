import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf, UserError } from '../../../util/errors.ts';
import { loadIdentity } from './identity.ts';
import type { UserEntry } from './kubeconfig-files.ts';
import type { Connection } from './kubeconfig.ts';
import { proxyFromEnvironment } from './proxy.ts';
import { serverTls, type TlsSettings } from './tls-settings.ts';

/** TLS material, an agent and headers for one identity, until `expires`. */
export interface Credentials {
  /** Absent for plain HTTP. */
  tls?: TlsSettings;
  clientCertificate?: string;
  agent: RequestOptions['agent'];
  headers: Record<string, string | string[]>;
  proxied: boolean;
  expires?: number;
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

export async function loadCredentials(connection: Connection): Promise<Credentials> {
  const { cluster } = connection;
  const server = new URL(cluster.server);
  const proxy = cluster['proxy-url'] ?? proxyFromEnvironment(server, process.env);
  try {
    const { user, expires } = await loadIdentity(connection);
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
    const { headers, auth, agent, cert } = applied;
    Object.assign(agent ?? {}, { keepAlive: true });
    const bearer = (headers as Record<string, string | undefined> | undefined)?.Authorization;
    const authorization = bearer ?? (auth && `Basic ${Buffer.from(auth).toString('base64')}`);
    return {
      tls: server.protocol === 'https:' ? serverTls(cluster, applied) : undefined,
      clientCertificate: (cert as Buffer | undefined)?.toString(),
      agent,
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
