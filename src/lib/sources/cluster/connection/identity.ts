// Turns what the client library does not handle like kubectl into a plain token or certificate.
import { readFileSync } from 'node:fs';
import { MINUTE, timeOf } from '../../../util/time.ts';
import { fromAuthProvider } from './auth-provider.ts';
import type { ExecEntry, UserEntry } from './kubeconfig-files.ts';
import type { Connection } from './kubeconfig.ts';

export interface Identity {
  user: UserEntry;
  /** When to load it again. Without one, it is used until the server refuses it. */
  expires?: number;
}

const base64 = (pem: string | undefined) => pem && Buffer.from(pem).toString('base64');

/** kubectl sends no credentials in the clear. */
const isAnonymous = ({ cluster }: Connection) => cluster.server.startsWith('http:');

/** The file wins, since it is the one that gets rotated. The inline token stands in for it. */
function tokenFrom(file: string, inline: string | undefined): string {
  try {
    const token = readFileSync(file, 'utf8').trim();
    if (!token) throw new Error(`${file} is empty`);
    return token;
  } catch (error) {
    if (inline) return inline;
    throw error;
  }
}

async function fromPlugin(exec: ExecEntry, connection: Connection): Promise<Identity> {
  const { runExecPlugin } = await import('./exec-plugin.ts');
  const issued = await runExecPlugin(exec, connection);
  const expires = timeOf(issued.expirationTimestamp);
  return {
    user: {
      token: issued.token,
      'client-certificate-data': base64(issued.clientCertificateData),
      'client-key-data': base64(issued.clientKeyData),
    },
    // One that arrives expired, as under clock skew, would run the plugin for every request.
    expires: expires !== undefined && expires > Date.now() ? expires : undefined,
  };
}

export async function loadIdentity(connection: Connection): Promise<Identity> {
  if (isAnonymous(connection)) return { user: {} };
  const { exec, tokenFile, as, 'auth-provider': provider, ...plain } = connection.user;
  if (tokenFile) {
    const token = tokenFrom(tokenFile, plain.token);
    return { user: { ...plain, token }, expires: Date.now() + MINUTE };
  }
  if (provider && !plain.token) return fromAuthProvider(provider, plain, connection.kuberc);
  const own =
    plain.token ??
    plain.username ??
    plain['client-certificate'] ??
    plain['client-certificate-data'];
  return exec && !own ? fromPlugin(exec, connection) : { user: plain };
}

/** Whether loading the same user again may give another credential. */
export function canRenew(connection: Connection): boolean {
  const { tokenFile, token, exec } = connection.user;
  return !isAnonymous(connection) && Boolean(tokenFile ?? (exec && !token));
}
