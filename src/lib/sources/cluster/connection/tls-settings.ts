import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import tls from 'node:tls';
import type { Connection } from './kubeconfig.ts';
import { hostOf } from './proxy.ts';
import { systemAuthorities, splitBundle } from './system-authorities.ts';

export type TlsMaterial = Pick<RequestOptions, 'ca' | 'cert' | 'key'>;
export type TlsSettings = Pick<
  tls.ConnectionOptions,
  'secureContext' | 'servername' | 'rejectUnauthorized' | 'checkServerIdentity'
>;

/** Go trusts whatever certificate it is given, where OpenSSL would go on to look for a root. */
function authorities(ca: TlsMaterial['ca'], insecure: boolean): tls.SecureContextOptions {
  if (insecure) return {};
  if (!ca?.length) return systemAuthorities();
  return { ca: splitBundle(ca.toString()), allowPartialTrustChain: true };
}

/** How to check the server, and what to show it. */
export function serverTls(
  cluster: Connection['cluster'],
  { ca, cert, key }: TlsMaterial,
): TlsSettings {
  const insecure = cluster['insecure-skip-tls-verify'] ?? false;
  const name = cluster['tls-server-name'] ?? hostOf(new URL(cluster.server));
  return {
    secureContext: tls.createSecureContext({ ...authorities(ca, insecure), cert, key }),
    rejectUnauthorized: !insecure,
    servername: isIP(name) ? '' : name,
    // Inside a tunnel Node does not know the server's address, and would check for "localhost".
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(name, certificate),
  };
}

/** How to check an https:// proxy, whose authority may be the kubeconfig's or the system's. */
export function proxyTls(cluster: Connection['cluster'], { ca = [] }: TlsMaterial): TlsSettings {
  if (cluster['insecure-skip-tls-verify']) return { rejectUnauthorized: false };
  const system = systemAuthorities();
  return {
    secureContext: tls.createSecureContext({
      ...system,
      ca: [...splitBundle(ca.toString()), ...system.ca],
    }),
  };
}
