import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from './kubeconfig-files.ts';
import type { Connection } from './kubeconfig.ts';

/** The connection of a pod's service account, which is mounted in `directory`. */
export function inCluster(env: Environment, directory: string): Connection | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = path.join(directory, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const namespaceFile = path.join(directory, 'namespace');
  const mounted = existsSync(namespaceFile) && readFileSync(namespaceFile, 'utf8').trim();
  return {
    cluster: {
      server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
      'certificate-authority': path.join(directory, 'ca.crt'),
    },
    user: { tokenFile },
    namespace: env.POD_NAMESPACE || mounted || 'default',
  };
}
