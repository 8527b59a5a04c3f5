import { hpaKey, refText } from '../kube/hpa.ts';
import { isManifest, resourceName } from '../kube/target.ts';
import { isHandover } from '../kube/writers.ts';
import { RESOURCES } from '../snapshot/collections.ts';
import type { Gap } from '../snapshot/gap.ts';
import type { Store } from '../snapshot/store.ts';
import { targetIsAbsent, type Subject } from '../snapshot/subject.ts';
import { unique } from '../util/lists.ts';
import { listOf } from '../util/words.ts';
import { nodeGroupsIn } from './capacity/autoscaler-status.ts';
import { helmReleaseName } from './writers/actors/helm.ts';
import { pinOf } from './writers/pins.ts';

/** What a clean result is worth. A tool that is not installed is in neither list. */
export interface Coverage {
  checked: string[];
  unchecked: { check: string; reason: string }[];
}

const {
  events,
  hpas,
  pods,
  quotas,
  vpas,
  scaledObjects,
  applications,
  kustomizations,
  helmReleases,
  quayRegistries,
  canaries,
  nodePools,
} = RESOURCES;

/** Each check, by the resource that it cannot do without. */
const CHECKS = [
  ['repeated overwrites', events],
  ['other HPAs', hpas],
  ['pods: selector, requests, scheduling', pods],
  ['quotas', quotas],
  ['VPAs', vpas],
  ['KEDA', scaledObjects],
  ['Argo CD', applications],
  ['Flux Kustomizations', kustomizations],
  ['Flux HelmReleases', helmReleases],
  ['the Quay operator', quayRegistries],
  ['Flagger', canaries],
  ['Karpenter', nodePools],
] as const;

function reasonOf({ cause, permission, message }: Gap): string {
  if (cause === 'NotInFiles') return 'not in the files';
  return permission ? `permission denied (${permission})` : message;
}

function blindSpots(subjects: Subject[]): Coverage['unchecked'] {
  const those = (test: (subject: Subject) => unknown): string =>
    listOf(subjects.filter(test).map(({ hpa }) => hpaKey(hpa)));
  const live = ({ workload }: Subject) =>
    workload && !isManifest(workload) ? workload : undefined;
  const spots = [
    [
      those(
        (subject) =>
          !pinOf(subject) &&
          subject.workload &&
          !helmReleaseName(subject.workload) &&
          subject.workload.metadata.managedFields?.some(
            (entry) => entry.operation === 'Apply' && !isHandover(entry),
          ),
      ),
      'replicas in a server-side applied manifest',
      'once the HPA has scaled, the cluster no longer shows it. Check the manifest with -f',
    ],
    [
      those((subject) => live(subject)?.metadata.lastApplied?.malformed),
      'the last applied manifest',
      'its annotation is not valid JSON',
    ],
    [
      those((subject) => live(subject) && !live(subject)?.metadata.managedFields),
      'who owns the count',
      'no managedFields (dump with --show-managed-fields)',
    ],
    [
      those(
        (subject) =>
          subject.workload && helmReleaseName(subject.workload) && live(subject) && !pinOf(subject),
      ),
      "the Helm chart's replicas",
      'Helm keeps its manifest in a Secret. Run: helm get manifest RELEASE | kubectl hpa conflicts -f -',
    ],
  ];
  return [
    ...spots.flatMap(([names, check = '', reason = '']) =>
      names ? { check: `${check}, for ${names}`, reason } : [],
    ),
    ...subjects.flatMap(({ hpa, targetGap }) =>
      targetGap && !targetIsAbsent(targetGap)
        ? { check: `${refText(hpa.target)} in ${hpa.namespace}`, reason: reasonOf(targetGap) }
        : [],
    ),
  ];
}

export function coverageOf(store: Store, subjects: Subject[]): Coverage {
  const gaps = store.list('gaps');
  const manifestsOnly = subjects.length > 0 && subjects.every(({ hpa }) => isManifest(hpa.object));
  const checkOf = new Map<string, string>(
    CHECKS.map(([check, resource]) => [resourceName(resource), check]),
  );
  const missed = [
    ...gaps.flatMap((gap) => {
      const { name } = gap.metadata;
      if (gap.cause === 'Malformed') return { check: name, reason: gap.message };
      const check =
        checkOf.get(name) ??
        (/^(deployments|rollouts|machine|configmaps)/.test(name) ? name : undefined);
      return check && !manifestsOnly ? { check, reason: reasonOf(gap) } : [];
    }),
    ...store.list('configMaps').flatMap(({ metadata, data }) =>
      data?.status && !nodeGroupsIn(data.status)
        ? {
            check: 'node group limits',
            reason: `ConfigMap ${hpaKey(metadata)} is in neither known format`,
          }
        : [],
    ),
    ...(manifestsOnly
      ? [{ check: 'live writers, pods and nodes', reason: 'these are manifests' }]
      : []),
    ...blindSpots(subjects),
  ];
  const unchecked = unique(missed.map((entry) => JSON.stringify(entry))).map(
    (entry) => JSON.parse(entry) as Coverage['unchecked'][number],
  );
  const present = (collection: keyof typeof RESOURCES) => store.list(collection).length > 0;
  const applicable = (Object.keys(RESOURCES) as (keyof typeof RESOURCES)[]).flatMap(
    (collection) => {
      const check = checkOf.get(resourceName(RESOURCES[collection]));
      const builtIn = ['events', 'hpas', 'pods', 'quotas'].includes(collection) && !manifestsOnly;
      return check && (builtIn || present(collection)) ? check : [];
    },
  );
  const always = manifestsOnly
    ? ['pinned replicas', 'selectors', 'requests']
    : ['who writes the count', 'the target'];
  const checked = subjects.length > 0 ? [...always, ...applicable] : [];
  if (store.workloadsScalingOthers().some(({ scaler }) => scaler))
    checked.push("other autoscalers' flags");
  return {
    checked: checked.filter((check) => !unchecked.some((entry) => entry.check === check)),
    unchecked,
  };
}
