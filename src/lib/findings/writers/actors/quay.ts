import { quayRegistryName } from '../../../kube/tools.ts';
import { entryOf } from '../../../kube/writers.ts';
import type { Case } from '../../../memory/case.ts';
import type { Item } from '../../../snapshot/collections.ts';
import { appendOperation, jsonPatch, kubectl, type FixPart } from '../../fix.ts';
import { handOver, type Actor, type Assessment } from './actor.ts';

const MANAGERS = /^quay-operator$/;
const COMPONENTS = { '-quay-app': 'quay', '-clair-app': 'clair', '-quay-mirror': 'mirror' };
const FIXED_IN = '3.12.5, or 3.13.1 or later';

/** Whether this version leaves the count alone under a null override; undefined if that is not known. */
function honoursNull(version: string | undefined): boolean | undefined {
  const [minor, patch = 0] =
    /^v?3\.(\d+)(?:\.(\d+))?/
      .exec(version ?? '')
      ?.slice(1)
      .map(Number) ?? [];
  // Late 3.11 releases have the change, but which ones is not documented.
  if (minor === undefined || minor === 11) return undefined;
  return minor > 13 || (minor === 13 && patch >= 1) || (minor === 12 && patch >= 5);
}

function setOverride(
  registry: Item<'quayRegistries'>,
  kind: string,
  replicas: number | null,
): FixPart {
  const components = registry.spec?.components;
  const index = components?.findIndex((component) => component.kind === kind) ?? -1;
  const path = `/spec/components/${index}`;
  // A merge patch would drop the null.
  const change = components?.[index]?.overrides
    ? { op: 'add', path: `${path}/overrides/replicas`, value: replicas }
    : { op: 'add', path: `${path}/overrides`, value: { replicas } };
  const operations =
    index < 0
      ? [
          appendOperation('/spec/components', components, {
            kind,
            managed: true,
            overrides: { replicas },
          }),
        ]
      : [{ op: 'test', path: `${path}/kind`, value: kind }, change];
  return jsonPatch(
    registry.metadata.namespace,
    `quayregistry/${registry.metadata.name}`,
    ...operations,
  );
}

function remedy(subject: Case, registry: Item<'quayRegistries'>, kind: string): FixPart[] {
  const version = registry.status?.currentVersion;
  const fixed = honoursNull(version);
  const override = `overrides: {replicas: null} on the ${kind} component, which stays managed, and on each other component that has an HPA`;
  if (fixed !== false) {
    return [
      fixed === undefined && `This needs Quay operator ${FIXED_IN}.`,
      ...handOver(subject),
      `Then set ${override}:`,
      setOverride(registry, kind, null),
    ];
  }
  const takesOverrides = !/^v?3\.[0-6](\.|$)/.test(version ?? '');
  return [
    `Upgrade the Quay operator from ${version ?? ''}, which always writes a count, to ${FIXED_IN}. Then set ${override}.`,
    takesOverrides &&
      'Until then, pin it at the minimum. That stops the churn at rest, but still undoes scale-ups:',
    takesOverrides && setOverride(registry, kind, subject.hpa.minReplicas),
  ];
}

export const quay: Actor = {
  managers: MANAGERS,
  assess(subject, workload) {
    const name = quayRegistryName(workload);
    if (!name && !entryOf(workload, MANAGERS)) return undefined;
    const kind = Object.entries(COMPONENTS).find(([suffix]) =>
      workload.metadata.name.endsWith(suffix),
    )?.[1];
    const registry = subject.store.get('quayRegistries', subject.hpa.namespace, name ?? '');
    const assessment = { actor: 'quay-operator', when: 'within a minute of each rescale' };
    if (!registry || !kind) {
      const then = `Then, with Quay operator ${FIXED_IN}, set overrides: {replicas: null} on the ${kind ?? 'scaled'} component of the QuayRegistry.`;
      return { ...assessment, fix: [...handOver(subject), then] };
    }
    const component = (wanted: string) =>
      registry.spec?.components?.find((each) => each.kind === wanted);
    const version = registry.status?.currentVersion;
    const { overrides } = component(kind) ?? {};
    const predatesOverrides = /^v?3\.[0-6](\.|$)/.test(version ?? '');
    if (component('horizontalpodautoscaler')?.managed !== false && !predatesOverrides) {
      const unmanage =
        'The operator manages its own HPAs. To use yours, set the horizontalpodautoscaler component to managed: false:';
      return {
        ...assessment,
        stance: 'harmless',
        fix: [unmanage, kubectl(subject.hpa.namespace, 'edit', `quayregistry/${name ?? ''}`)],
      };
    }
    const isNull = overrides !== undefined && overrides.replicas === undefined;
    const leftAlone = isNull && honoursNull(version);
    let stance: Assessment['stance'];
    if (leftAlone !== undefined) stance = leftAlone ? 'harmless' : 'resets';
    const writes =
      overrides?.replicas === undefined
        ? `${isNull ? 'a null override' : 'no overrides'}, so it writes 2`
        : `overrides.replicas: ${overrides.replicas}`;
    return {
      ...assessment,
      stance,
      evidence: [
        `QuayRegistry/${name ?? ''} (operator ${version ?? 'version unknown'}): the ${kind} component has ${writes}`,
      ],
      fix: remedy(subject, registry, kind),
    };
  },
};
