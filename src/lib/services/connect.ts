import type { Selection } from '../snapshot/selection.ts';
import type { Client } from '../sources/cluster/client.ts';
import type { ConnectionOptions } from '../sources/cluster/connection/kubeconfig.ts';
import { oncePer } from '../util/lists.ts';
import type { Inquiry } from './inquiry.ts';

/** One command logs in once, however often it connects. */
const clientFor = oncePer(async (options: ConnectionOptions): Promise<Client> => {
  const { resolveConnection } = await import('../sources/cluster/connection/kubeconfig.ts');
  const { Client } = await import('../sources/cluster/client.ts');
  const connection = resolveConnection(options);
  // A later `kubectl config use-context` must not move a running watch to another cluster.
  const userNow = () => resolveConnection({ ...options, contextName: connection.contextName }).user;
  return new Client(connection, userNow, options.requestTimeout);
});

/** A client for the inquiry's cluster, and its selection with the context's namespace filled in. */
export async function connect({
  connection,
  selection,
  usesContextNamespace,
}: Inquiry): Promise<{ client: Client; selection: Selection }> {
  const client = await clientFor(connection);
  const { namespace } = client.connection;
  return { client, selection: usesContextNamespace ? { ...selection, namespace } : selection };
}
