import type { Selection } from '../snapshot/selection.ts';
import type { Client } from '../sources/cluster/client.ts';
import type { Inquiry } from './inquiry.ts';

/** A client for the inquiry's cluster, and its selection with the context's namespace filled in. */
export async function connect({
  connection: options,
  selection,
  usesContextNamespace,
}: Inquiry): Promise<{ client: Client; selection: Selection }> {
  const { resolveConnection } = await import('../sources/cluster/connection/kubeconfig.ts');
  const { Client } = await import('../sources/cluster/client.ts');
  const connection = resolveConnection(options);
  // A later `kubectl config use-context` must not move a running watch to another cluster.
  const userNow = () => resolveConnection({ ...options, contextName: connection.contextName }).user;
  return {
    client: new Client(connection, userNow, options.requestTimeout),
    selection: usesContextNamespace ? { ...selection, namespace: connection.namespace } : selection,
  };
}
