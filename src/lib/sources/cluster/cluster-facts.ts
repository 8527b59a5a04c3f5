import * as v from 'valibot';
import { controllerFlagsIn } from '../../kube/controller-flags.ts';
import { RESOURCES } from '../../snapshot/collections.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { orError, type Reader } from './reader.ts';

/** Where the controller's pod is under kubeadm and its descendants, under kOps, and on OpenShift 4. */
const CONTROLLER_PODS = [
  { namespace: 'kube-system', labelSelector: 'component=kube-controller-manager' },
  { namespace: 'kube-system', labelSelector: 'k8s-app=kube-controller-manager' },
  { namespace: 'openshift-kube-controller-manager', labelSelector: 'app=kube-controller-manager' },
];

/** The server's version and the controller's flags, where visible. Neither is required. */
export async function readClusterFacts(reader: Reader): Promise<Snapshot['cluster']> {
  const pods: object[] = [];
  const [version] = await Promise.all([
    orError(reader.client.get('/version')),
    ...CONTROLLER_PODS.map((query) =>
      orError(reader.pages(RESOURCES.pods, query, (pod) => pods.push(pod))),
    ),
  ]);
  return {
    serverVersion: v.is(v.object({ gitVersion: v.string() }), version)
      ? version.gitVersion
      : undefined,
    controllerFlags: pods.map(controllerFlagsIn).find(Boolean),
  };
}
