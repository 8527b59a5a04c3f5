import yaml from 'js-yaml';
import * as v from 'valibot';
import {
  ARGO_CONFIG,
  ARGO_IGNORE_PREFIX,
  argoIgnoreRule,
  type ArgoIgnoreRule,
} from '../../../kube/objects/appliers.ts';
import { groupOf } from '../../../kube/objects/fields.ts';
import type { Workload } from '../../../kube/objects/workload.ts';
import { ARGO_MANAGERS, argoTrackingId, looksManagedByArgo } from '../../../kube/tools.ts';
import { hpaManagerName } from '../../../kube/writers.ts';
import type { Item } from '../../../snapshot/collections.ts';
import { aboutConfigMap } from '../../../snapshot/gap.ts';
import type { Store } from '../../../snapshot/store.ts';
import { groupBy, indexBy, oncePer } from '../../../util/lists.ts';
import { appendOperation, jsonPatch } from '../../fix.ts';
import { removeReplicas, type Actor } from './actor.ts';

const RESPECT = 'RespectIgnoreDifferences=true';

type Application = Item<'applications'>;

function resourceKey({
  kind,
  namespace,
  name,
}: Partial<Record<'kind' | 'namespace' | 'name', string>>): string {
  return JSON.stringify([kind, namespace, name]);
}

const workloadKey = ({ kind, metadata }: Workload): string => resourceKey({ ...metadata, kind });

const resourcesOf = oncePer(({ status }: Application) =>
  groupBy(status?.resources ?? [], resourceKey),
);

/** The Application's own entry for a workload that it deploys. */
function listing(application: Application, workload: Workload) {
  return resourcesOf(application).get(workloadKey(workload))?.[0];
}

function indexApplications(applications: Application[]) {
  return {
    byName: indexBy(applications, ({ metadata: { namespace, name } }) => [
      name,
      `${namespace}_${name}`,
    ]),
    byResource: indexBy(applications, (application) => [...resourcesOf(application).keys()]),
  };
}

function applicationOf(store: Store, workload: Workload): Application | undefined {
  const trackingId = argoTrackingId(workload);
  const name =
    trackingId?.split(':')[0] ?? workload.metadata.labels?.['app.kubernetes.io/instance'];
  const { byName, byResource } = store.derived('applications', indexApplications);
  const named = name === undefined ? [] : (byName.get(name) ?? []);
  const namedAndListing = named.find((application) => listing(application, workload));
  if (namedAndListing || !looksManagedByArgo(workload)) return namedAndListing;
  return (trackingId ? named[0] : undefined) ?? byResource.get(workloadKey(workload))?.[0];
}

function globMatches(glob: string, text: string): boolean {
  const pattern = glob
    .replace(/[^\w*?]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${pattern}$`).test(text);
}

function coversReplicas(
  { jsonPointers = [], jqPathExpressions = [], managedFieldsManagers = [] }: ArgoIgnoreRule,
  hpaManager: string,
): boolean {
  return (
    jsonPointers.some((pointer) => pointer === '/spec/replicas' || pointer === '/spec') ||
    jqPathExpressions.some((expression) => /\.spec(\.replicas\b|\s*$)/.test(expression)) ||
    managedFieldsManagers.includes(hpaManager)
  );
}

function appliesTo(
  { group = '', kind = '', name, namespace }: ArgoIgnoreRule,
  workload: Workload,
): boolean {
  const { metadata } = workload;
  const sameObject =
    (name || metadata.name) === metadata.name &&
    (namespace || metadata.namespace) === metadata.namespace;
  return (
    sameObject &&
    globMatches(group, groupOf(workload.apiVersion)) &&
    globMatches(kind, workload.kind)
  );
}

function parseRule(text: string): ArgoIgnoreRule | undefined {
  try {
    return v.parse(argoIgnoreRule, yaml.load(text));
  } catch {
    return undefined;
  }
}

function rulesByKey(configMaps: Item<'configMaps'>[]) {
  const rules = configMaps
    .filter(({ metadata }) => metadata.name === ARGO_CONFIG)
    .flatMap(({ data = {} }) => Object.entries(data))
    .map(([key, text]) => ({ key, rule: parseRule(text) }));
  return groupBy(rules, ({ key }) => key);
}

/** The rules in argocd-cm for every Application; undefined for one that does not parse. */
function systemRules(store: Store, { apiVersion, kind }: Workload): (ArgoIgnoreRule | undefined)[] {
  const rules = store.derived('configMaps', rulesByKey);
  return ['all', [groupOf(apiVersion), kind].filter(Boolean).join('_')]
    .flatMap((key) => rules.get(ARGO_IGNORE_PREFIX + key) ?? [])
    .map(({ rule }) => rule);
}

export const argoCd: Actor = {
  managers: ARGO_MANAGERS,
  assess(subject, workload, pin) {
    const { store, scale } = subject;
    const application = applicationOf(store, workload);
    const inGit = removeReplicas(subject, 'the manifest in Git');
    if (!application) {
      if (!looksManagedByArgo(workload)) return undefined;
      const evidence = ['its Application could not be read, and may be in another cluster'];
      const or = `Or have the Application ignore /spec/replicas, with the sync option ${RESPECT}.`;
      return {
        actor: 'Argo CD',
        stance: 'unknown',
        when: 'at the next sync',
        evidence,
        fix: [...inGit, or],
      };
    }
    const { metadata, spec } = application;
    const { ignoreDifferences, syncPolicy } = spec;
    const system = systemRules(store, workload);
    const rules = [
      ...(ignoreDifferences ?? []).filter((rule) => appliesTo(rule, workload)),
      ...system,
    ];
    const hpaManager = hpaManagerName(subject.hpa, workload);
    const ignored = rules.some((rule) => rule && coversReplicas(rule, hpaManager));
    const respected = syncPolicy?.syncOptions?.includes(RESPECT) ?? false;
    const selfHeals =
      Boolean(syncPolicy?.automated?.selfHeal) &&
      syncPolicy?.automated?.enabled !== false &&
      !ignored;
    const rulesUnread =
      system.includes(undefined) ||
      store.gap(metadata.namespace, aboutConfigMap(ARGO_CONFIG)) !== undefined;
    const pinned = workload.metadata.lastApplied?.replicas;
    const outOfSync = listing(application, workload)?.status === 'OutOfSync';

    const rule = {
      group: groupOf(workload.apiVersion),
      kind: workload.kind,
      name: workload.metadata.name,
      jsonPointers: ['/spec/replicas'],
    };
    const operations = [
      ...(ignored ? [] : [appendOperation('/spec/ignoreDifferences', ignoreDifferences, rule)]),
      ...(syncPolicy ? [] : [{ op: 'add', path: '/spec/syncPolicy', value: {} }]),
      ...(respected
        ? []
        : [appendOperation('/spec/syncPolicy/syncOptions', syncPolicy?.syncOptions, RESPECT)]),
    ];
    let setup = `has no ignoreDifferences rule for /spec/replicas, and selfHeal is ${selfHeals ? 'on' : 'off'}`;
    if (ignored)
      setup = `ignores /spec/replicas in its diff, but lacks ${RESPECT}, so it looks Synced and still applies the count`;
    let stance: 'harmless' | 'unknown' | 'resets' | undefined = pin ? 'resets' : undefined;
    if (respected && (ignored || rulesUnread)) stance = ignored ? 'harmless' : 'unknown';
    return {
      actor: `Argo CD Application ${metadata.namespace}/${metadata.name}`,
      stance,
      active: selfHeals && outOfSync && pinned !== undefined && pinned !== scale?.replicas,
      when: selfHeals ? 'as soon as the HPA changes it' : 'at the next sync',
      evidence: [`the Application ${setup}`],
      fix: [
        ...inGit,
        operations.length > 0 &&
          'Or make Argo CD keep the live count. If the Application is itself in Git, change it there:',
        operations.length > 0 &&
          jsonPatch(metadata.namespace, `application.argoproj.io/${metadata.name}`, ...operations),
      ],
    };
  },
};
