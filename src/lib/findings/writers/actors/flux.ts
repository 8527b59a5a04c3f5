import type { FluxIgnoreRules } from '../../../kube/objects/appliers.ts';
import type { Workload } from '../../../kube/objects/workload.ts';
import { matches, parseSelector } from '../../../kube/selector.ts';
import { FLUX_HELM, FLUX_KUSTOMIZE, fluxSource } from '../../../kube/tools.ts';
import { entryOf } from '../../../kube/writers.ts';
import { appendOperation, jsonPatch } from '../../fix.ts';
import { removeReplicas, type Actor } from './actor.ts';
import { chartRemedy } from './helm.ts';

/** A target's fields are regular expressions. */
function fits(pattern: string | undefined, text: string): boolean {
  try {
    return !pattern || new RegExp(`^(?:${pattern})$`).test(text);
  } catch {
    return false;
  }
}

function ignoresReplicas(rules: FluxIgnoreRules, { kind, metadata }: Workload): boolean {
  return (rules ?? []).some(({ paths = [], target = {} }) => {
    const selector = parseSelector(target.labelSelector ?? '');
    const isTarget =
      fits(target.kind, kind) &&
      fits(target.name, metadata.name) &&
      fits(target.namespace, metadata.namespace);
    return (
      isTarget &&
      selector &&
      matches(selector, metadata.labels) &&
      paths.some((path) => ['', '/spec', '/spec/replicas'].includes(path))
    );
  });
}

const ignoreRule = ({ kind, metadata }: Workload) => ({
  paths: ['/spec/replicas'],
  target: { kind, name: metadata.name },
});

export const fluxKustomization: Actor = {
  managers: /^kustomize-controller$/,

  assess(subject, workload) {
    const source = fluxSource(workload, FLUX_KUSTOMIZE);
    if (!source) return undefined;
    const spec = subject.store.get('kustomizations', source.namespace, source.name)?.spec;
    const annotation = (key: string) =>
      workload.metadata.annotations?.[`${FLUX_KUSTOMIZE}/${key}`]?.toLowerCase() ?? '';
    const optedOut =
      annotation('reconcile') === 'disabled' ||
      ['ignore', 'ifnotpresent'].includes(annotation('ssa'));
    return {
      actor: `Flux Kustomization ${source.namespace}/${source.name}`,
      stance:
        optedOut || spec?.suspend || ignoresReplicas(spec?.ignore, workload)
          ? 'harmless'
          : undefined,
      when: `at each reconciliation${spec?.interval ? `, every ${spec.interval}` : ''}`,
      fix: [
        ...removeReplicas(subject, 'the manifest in Git'),
        'Or, with kustomize-controller 1.9 or later, ignore the field. If the Kustomization is itself in Git, change it there:',
        jsonPatch(
          source.namespace,
          `kustomization/${source.name}`,
          appendOperation('/spec/ignore', spec?.ignore, ignoreRule(workload)),
        ),
      ],
    };
  },
};

export const fluxHelmRelease: Actor = {
  managers: /^helm-controller$/,

  assess(subject, workload) {
    const source = fluxSource(workload, FLUX_HELM);
    if (!source) return undefined;
    const spec = subject.store.get('helmReleases', source.namespace, source.name)?.spec;
    const { mode, ignore } = spec?.driftDetection ?? {};
    const optedOut = [workload.metadata.annotations, workload.metadata.labels].some(
      (map) => map?.[`${FLUX_HELM}/driftDetection`] === 'disabled',
    );
    const correctsDrift = mode === 'enabled' && !optedOut && !ignoresReplicas(ignore, workload);
    return {
      actor: `Flux HelmRelease ${source.namespace}/${source.name}`,
      stance: spec?.suspend ? 'harmless' : undefined,
      when: correctsDrift
        ? 'at each reconciliation, since drift detection is enabled'
        : 'at each upgrade',
      fix: [
        ...chartRemedy(subject, entryOf(workload, /^helm-controller$/)?.operation === 'Apply'),
        correctsDrift && 'Meanwhile stop the drift correction; upgrades still reset the count:',
        correctsDrift &&
          jsonPatch(
            source.namespace,
            `helmrelease/${source.name}`,
            appendOperation('/spec/driftDetection/ignore', ignore, ignoreRule(workload)),
          ),
      ],
    };
  },
};
