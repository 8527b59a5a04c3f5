import { UserError } from '../../util/errors.ts';
import { formatDuration } from '../../util/time.ts';

/** A request that did not succeed. `status` is the HTTP status, or why there was none. */
export class ApiError extends Error {
  constructor(
    readonly status: number | 'timeout' | 'unreachable',
    message: string,
    /** The body's continue token, with which an expired list can go on. */
    readonly continueToken?: string,
  ) {
    super(message);
  }
}

export function timedOut(limit: number): ApiError {
  return new ApiError('timeout', `no answer within ${formatDuration(limit)}`);
}

/** The message for a failure that leaves nothing to answer with. */
export function asUserError(
  { status, message }: ApiError,
  server: string,
  permission: string,
): UserError {
  if (status === 401) {
    return new UserError(
      `${server} rejected the credential, which is missing, wrong or expired`,
      'Log in again, or check the user of this context.',
    );
  }
  if (status === 403) {
    const allNamespaces =
      message.includes('at the cluster scope') && !message.includes('impersonate');
    return new UserError(
      `permission denied: ${message}`,
      allNamespaces
        ? 'Name a namespace with -n, or ask for the read-only ClusterRole in deploy/rbac.yaml.'
        : `Ask for permission to ${message.includes('impersonate') ? 'impersonate that user' : permission}; deploy/rbac.yaml has a read-only ClusterRole.`,
    );
  }
  if (status === 'timeout') {
    return new UserError(
      `${server} gave ${message}`,
      'Check the network or VPN, or allow more time with --request-timeout.',
    );
  }
  if (status !== 'unreachable') {
    return new UserError(
      `${server} answered ${status}: ${message}`,
      'Check that this is a healthy Kubernetes API server: kubectl get --raw /readyz',
    );
  }
  return /certificate|cert's/i.test(message)
    ? new UserError(
        `cannot trust ${server}: ${message}`,
        'Check certificate-authority and tls-server-name in the kubeconfig.',
      )
    : new UserError(
        `cannot reach ${server}: ${message}`,
        'Check the network or VPN, and the context: kubectl config current-context',
      );
}
