import * as v from 'valibot';
import { RESOURCES } from '../../snapshot/collections.ts';
import { controllerFlagsIn } from '../../kube/controller-flags.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { orError, type Reader } from './reader.ts';

/** kubeadm and its descendants use the first label, kOps the second. */
const CONTROLLER_LABELS = ['component=kube-controller-manager', 'k8s-app=kube-controller-manager'];

/** The server's version and the controller's flags, where visible. Neither is required. */
export async function readClusterFacts(reader: Reader): Promise<Snapshot['cluster']> {
  const pods: object[] = [];
  const [version] = await Promise.all([
    orError(reader.client.get('/version')),
    ...CONTROLLER_LABELS.map((labelSelector) =>
      orError(
        reader.pages(RESOURCES.pods, { namespace: 'kube-system', labelSelector }, (pod) =>
          pods.push(pod),
        ),
      ),
    ),
  ]);
  return {
    serverVersion: v.is(v.object({ gitVersion: v.string() }), version)
      ? version.gitVersion
      : undefined,
    controllerFlags: pods.map(controllerFlagsIn).find(Boolean),
  };
}
