// What the findings read beyond the decision's own inputs.
import { ACTORS } from '../../findings/writers/actors/index.ts';
import { ARGO_CONFIG } from '../../kube/objects/appliers.ts';
import { groupOf } from '../../kube/objects/fields.ts';
import { flagValues, usesMachineGroups } from '../../kube/scaler-program.ts';
import { DEPLOYMENTS, ROLLOUTS, type ApiResource } from '../../kube/target.ts';
import {
  MACHINE_GROUP_RESOURCES,
  RESOURCES,
  type CollectionName,
} from '../../snapshot/collections.ts';
import { aboutConfigMap } from '../../snapshot/gap.ts';
import {
  clusterAutoscalers,
  lacksPods,
  mayBeContested,
  unschedulablePods,
} from '../../snapshot/signs.ts';
import type { Subject } from '../../snapshot/subject.ts';
import { unique } from '../../util/lists.ts';
import { ApiError } from './api-error.ts';
import { resourceOf } from './discovery.ts';
import type { Reader } from './reader.ts';

/** Where to look when all namespaces may not be listed. */
const USUAL_HOMES = {
  argo: ['argocd', 'openshift-gitops'],
  autoscaler: [
    'kube-system',
    'openshift-machine-api',
    'openshift-cluster-api',
    'cluster-autoscaler',
  ],
};
/** Beyond this many namespaces, one list of all of them is cheaper. */
const FEW_NAMESPACES = 4;

type Scope = string | undefined;

/** Lists a kind if the cluster has it, in whatever version it serves. Returns whether it could. */
async function listKind(
  reader: Reader,
  collection: CollectionName,
  wanted: ApiResource,
  namespace: Scope,
  note = true,
): Promise<boolean> {
  // A refusal comes before the server looks for the kind, so only discovery tells "absent" from "denied".
  const resource = ['', 'apps'].includes(groupOf(wanted.apiVersion))
    ? wanted
    : await resourceOf(reader, wanted);
  if (!resource) return true;
  const listed =
    resource instanceof ApiError
      ? resource
      : await reader.list(collection, resource, { namespace });
  if (!(listed instanceof ApiError)) return true;
  if (note) reader.noteList(namespace, wanted, listed);
  return false;
}

async function listAnywhere(
  reader: Reader,
  collection: CollectionName,
  resource: ApiResource,
  homes: string[],
): Promise<void> {
  if (await listKind(reader, collection, resource, undefined, false)) return;
  const found = await Promise.all(
    homes.map((home) => listKind(reader, collection, resource, home, false)),
  );
  if (!found.includes(true)) await listKind(reader, collection, resource, undefined);
}

async function readConfigMap(reader: Reader, namespace: string, name: string): Promise<void> {
  const answer = await reader.get('configMaps', RESOURCES.configMaps, namespace, name);
  if (answer instanceof ApiError && answer.status !== 404)
    reader.note(namespace, aboutConfigMap(name), answer, `get configmaps/${name}`);
}

function scopesOf(subjects: Subject[]): Scope[] {
  const namespaces = unique(subjects.map(({ hpa }) => hpa.namespace));
  return namespaces.length > FEW_NAMESPACES ? [undefined] : namespaces;
}

async function readWriters(reader: Reader, subjects: Subject[]): Promise<void> {
  const needs = subjects.flatMap(({ workload }) =>
    workload ? ACTORS.flatMap((actor) => actor.needs?.(workload) ?? []) : [],
  );
  await Promise.all([
    ...scopesOf(subjects).flatMap((scope) => [
      listKind(reader, 'workloads', DEPLOYMENTS, scope),
      listKind(reader, 'workloads', ROLLOUTS, scope),
      listKind(reader, 'canaries', RESOURCES.canaries, scope),
      scope
        ? reader.get('namespaces', RESOURCES.namespaces, undefined, scope)
        : reader.list('namespaces', RESOURCES.namespaces, {}),
    ]),
    ...needs.map(({ collection, namespace }) =>
      reader.once(`need ${collection} ${namespace ?? ''}`, async () => {
        if (namespace) await listKind(reader, collection, RESOURCES[collection], namespace);
        else await listAnywhere(reader, collection, RESOURCES[collection], USUAL_HOMES.argo);
      }),
    ),
  ]);
  const argoHomes = unique(
    reader.store.list('applications').map(({ metadata }) => metadata.namespace),
  );
  await Promise.all(argoHomes.map((home) => readConfigMap(reader, home, ARGO_CONFIG)));
}

/** The status and machine groups of each cluster autoscaler that has been seen. */
async function readAutoscalers(reader: Reader): Promise<void> {
  const reads = clusterAutoscalers(reader.store).flatMap((autoscaler) => {
    const [namespace = 'kube-system'] = flagValues(autoscaler, 'namespace');
    const [name = 'cluster-autoscaler-status'] = flagValues(autoscaler, 'status-config-map-name');
    const homes = [autoscaler.metadata.namespace];
    const machines = usesMachineGroups(autoscaler)
      ? [
          ...MACHINE_GROUP_RESOURCES.map((resource) =>
            listAnywhere(reader, 'machineGroups', resource, homes),
          ),
          listAnywhere(reader, 'machineAutoscalers', RESOURCES.machineAutoscalers, homes),
        ]
      : [];
    return [readConfigMap(reader, namespace, name), ...machines];
  });
  await Promise.all(reads);
}

async function readNodeSupply(reader: Reader, waiting: Subject[]): Promise<void> {
  if (waiting.length === 0) return;
  await Promise.all([
    ...scopesOf(waiting).map((namespace) =>
      reader.list('events', RESOURCES.events, {
        namespace,
        fieldSelector: 'involvedObject.kind=Pod',
      }),
    ),
    listAnywhere(reader, 'workloads', DEPLOYMENTS, USUAL_HOMES.autoscaler),
    listKind(reader, 'nodePools', RESOURCES.nodePools, undefined),
    // A managed cluster hides its autoscaler, but not its status.
    readConfigMap(reader, 'kube-system', 'cluster-autoscaler-status'),
  ]);
}

/**
 * With `everything`, reads for every rule. Otherwise reads only for the HPAs that show a sign of
 * trouble, so that explaining a healthy one costs no request.
 */
export async function readSurroundings(
  reader: Reader,
  subjects: Subject[],
  everything: boolean,
): Promise<void> {
  const those = (test: (subject: Subject) => boolean) =>
    everything ? subjects : subjects.filter(test);
  const listIn = (some: Subject[], collection: keyof typeof RESOURCES) =>
    scopesOf(some).map((scope) => listKind(reader, collection, RESOURCES[collection], scope));
  const waiting = subjects.filter((subject) => unschedulablePods(subject).length > 0);
  await Promise.all([
    readWriters(reader, those(mayBeContested)),
    readNodeSupply(reader, waiting),
    ...listIn(those(lacksPods), 'quotas'),
    ...(everything ? [...listIn(subjects, 'vpas'), ...listIn(subjects, 'scaledObjects')] : []),
  ]);
  if (everything || waiting.length > 0) await readAutoscalers(reader);
}
