// The legacy `auth-provider` of a kubeconfig's user.
import { UserError } from '../../../util/errors.ts';
import { isRecord, parseJsonOrSkip } from '../../../util/json.ts';
import { MINUTE, SECOND } from '../../../util/time.ts';
import type { Identity } from './identity.ts';
import type { AuthProviderEntry, UserEntry } from './kubeconfig-files.ts';
import type { Kuberc } from './kuberc.ts';
import { checkShellAllowed } from './plugin-policy.ts';

/**
 * Renewing may use up the refresh token, so whoever does it must save the next one. That is left to
 * kubectl, since nothing here writes to a kubeconfig.
 */
const needsKubectl = (problem: string) =>
  new UserError(
    `the oidc id-token ${problem}, and only kubectl can renew it`,
    'Run any kubectl command in this context, such as kubectl version, and then try again.',
  );

function hasExpired(idToken: string): boolean {
  const [, payload = ''] = idToken.split('.');
  const claims = parseJsonOrSkip(Buffer.from(payload, 'base64url').toString());
  return isRecord(claims) && typeof claims.exp === 'number' && claims.exp * SECOND <= Date.now();
}

/** `user` holds the entry's other fields, such as a client certificate. */
export function fromAuthProvider(
  provider: AuthProviderEntry,
  user: UserEntry,
  kuberc: Kuberc | undefined,
): Identity {
  const { name, config } = provider;
  if (name === 'oidc') {
    // Even one that looks expired is sent: it is the server's clock that counts.
    const token = config?.['id-token'];
    if (!token) throw needsKubectl('is missing');
    return { user: { ...user, token } };
  }
  // The library knows more names than kubectl ever did, and one of them runs any command.
  if (name !== 'gcp' && name !== 'azure') {
    throw new UserError(
      `the kubeconfig's auth-provider "${name}" is unknown`,
      'kubectl refuses this too. Use a login plugin (exec) instead.',
    );
  }
  if (config?.['cmd-path']) checkShellAllowed(config['cmd-path'], kuberc);
  return { user: { ...user, 'auth-provider': provider }, expires: Date.now() + MINUTE };
}

/** What to tell a user whom the server refused, if their oidc token is the reason. */
export function expiredOidcToken(user: UserEntry): UserError | undefined {
  const { name, config } = user['auth-provider'] ?? {};
  const token = name === 'oidc' && !user.token ? config?.['id-token'] : undefined;
  return token && hasExpired(token) ? needsKubectl('has expired') : undefined;
}
