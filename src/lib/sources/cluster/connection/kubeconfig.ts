// From the kubeconfig, the flags and the environment to the same cluster, user and namespace as kubectl's.
import path from 'node:path';
import { UserError } from '../../../util/errors.ts';
import { inCluster } from './in-cluster.ts';
import {
  clusterSchema,
  contextSchema,
  lookUp,
  readConfigFiles,
  unknownEntry,
  userSchema,
  type ClusterEntry,
  type ConfigFile,
  type Environment,
  type UserEntry,
} from './kubeconfig-files.ts';
import { locateKuberc, type Kuberc } from './kuberc.ts';

/** kubectl's connection flags. `cluster` and `user` override the fields of the chosen entries. */
export interface ConnectionOptions {
  kubeconfig?: string;
  kuberc?: string;
  contextName?: string;
  clusterName?: string;
  userName?: string;
  cluster?: ClusterEntry;
  user?: UserEntry;
  /** Milliseconds for a whole request; 0 means no limit. Without it, only silence is limited. */
  requestTimeout?: number;
}

export interface Connection {
  cluster: ClusterEntry & { server: string };
  user: UserEntry;
  namespace: string;
  contextName?: string;
  /** Says which login plugins may run. Absent when it is turned off. */
  kuberc?: Kuberc;
}

function defined<T extends object>(fields: T | undefined): Partial<T> {
  return Object.fromEntries(
    Object.entries(fields ?? {}).filter(
      ([, value]) => value !== undefined && value !== '' && value !== false,
    ),
  ) as Partial<T>;
}

function clusterOf(
  files: ConfigFile[],
  name: string | undefined,
  options: ConnectionOptions,
): ClusterEntry {
  const found = name ? lookUp(files, 'cluster', name, clusterSchema) : undefined;
  if (!found && options.clusterName) unknownEntry(files, 'cluster', options.clusterName);
  const cluster = {
    ...found?.entry,
    'certificate-authority': found?.resolve(found.entry['certificate-authority']),
  };
  const flags = defined(options.cluster);
  if (flags['insecure-skip-tls-verify'] ?? flags['certificate-authority']) {
    cluster['certificate-authority'] =
      cluster['certificate-authority-data'] =
      cluster['insecure-skip-tls-verify'] =
        undefined;
  }
  if (flags.server) cluster['tls-server-name'] = undefined;
  return defined({ ...cluster, ...flags });
}

function userOf(
  files: ConfigFile[],
  name: string | undefined,
  options: ConnectionOptions,
): UserEntry {
  const found = name ? lookUp(files, 'user', name, userSchema) : undefined;
  if (!found && options.userName) unknownEntry(files, 'user', options.userName);
  const user = { ...found?.entry };
  for (const field of ['tokenFile', 'client-certificate', 'client-key'] as const)
    user[field] = found?.resolve(user[field]);
  // A bare command is looked up on PATH; only one with a directory is relative to the file.
  if (user.exec?.command.includes(path.sep)) {
    user.exec = { ...user.exec, command: found?.resolve(user.exec.command) ?? '' };
  }
  const flags = defined(options.user);
  if (flags.token) user.tokenFile = undefined;
  if (flags['client-certificate']) user['client-certificate-data'] = undefined;
  if (flags['client-key']) user['client-key-data'] = undefined;
  return defined({ ...user, ...flags });
}

function checkConsistent(cluster: ClusterEntry, user: UserEntry): void {
  const fields: Record<string, unknown> = { ...cluster, ...user };
  const refuse = (problem: string): never => {
    throw new UserError(
      `the connection settings ${problem}`,
      'kubectl refuses this too. Correct the kubeconfig or the flags.',
    );
  };
  for (const field of ['certificate-authority', 'client-certificate', 'client-key']) {
    if (fields[field] && fields[`${field}-data`]) refuse(`give both ${field} and ${field}-data`);
  }
  if (
    cluster['insecure-skip-tls-verify'] &&
    (cluster['certificate-authority'] ?? cluster['certificate-authority-data'])
  ) {
    refuse('give a certificate authority and also skip TLS verification');
  }
  if (user.exec && user['auth-provider']) refuse('give both exec and auth-provider');
  if (!user.as && (user['as-groups']?.length ?? user['as-uid'] ?? user['as-user-extra'])) {
    refuse('impersonate a group, uid or extra without a user (--as)');
  }
}

function withScheme(server: string, cluster: ClusterEntry, user: UserEntry): string {
  const usesTls = Object.keys({ ...cluster, ...user }).some((field) =>
    /certificate|insecure/.test(field),
  );
  const scheme = usesTls ? 'https' : 'http';
  const url = server.includes('://') ? server : `${scheme}://${server}`;
  if (!/^https?:/.test(url) || !URL.canParse(url)) {
    throw new UserError(`"${server}" is not a server address`, 'Write it as https://HOST:PORT.');
  }
  return url.replace(/\/+$/, '');
}

export function resolveConnection(
  options: ConnectionOptions,
  env: Environment = process.env,
  serviceAccountDirectory = '/var/run/secrets/kubernetes.io/serviceaccount',
): Connection {
  const files = readConfigFiles(options.kubeconfig, env);
  const contextName =
    options.contextName || files.map((config) => config['current-context']).find(Boolean);
  const context = contextName
    ? (
        lookUp(files, 'context', contextName, contextSchema) ??
        unknownEntry(files, 'context', contextName)
      ).entry
    : undefined;
  let cluster = clusterOf(files, options.clusterName || context?.cluster, options);
  let user = userOf(files, options.userName || context?.user, options);
  const pod = inCluster(env, serviceAccountDirectory);
  if (!cluster.server && pod) {
    cluster = { ...pod.cluster, ...cluster };
    user = user.token ? user : { ...pod.user, ...user };
  }
  if (!cluster.server) {
    if (context?.cluster)
      throw new UserError(
        `context "${contextName ?? ''}" names cluster "${context.cluster}", which has no server in the kubeconfig`,
        'Check it with: kubectl config view',
      );
    throw files.some(({ contexts }) => contexts.length > 0)
      ? new UserError(
          'the kubeconfig has no current context',
          'Pass --context, or run: kubectl config use-context NAME',
        )
      : new UserError(
          'no kubeconfig was found, so there is no cluster to ask',
          'Set KUBECONFIG or pass --kubeconfig, or read files instead with -f.',
        );
  }
  checkConsistent(cluster, user);
  return {
    cluster: { ...cluster, server: withScheme(cluster.server, cluster, user) },
    user,
    namespace: context?.namespace || pod?.namespace || 'default',
    contextName,
    kuberc: locateKuberc(options.kuberc, env),
  };
}
