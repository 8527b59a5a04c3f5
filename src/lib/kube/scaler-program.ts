import * as v from 'valibot';
import { commandLine, flagsIn } from './controller-flags.ts';
import { optional, text } from './objects/fields.ts';
import type { Workload } from './objects/workload.ts';

/** The programs whose arguments the findings read, and the only arguments that are kept. */
const KEPT_FLAGS = {
  'cluster-proportional-autoscaler': ['target', 'namespace'],
  'cluster-autoscaler': [
    'cloud-provider',
    'node-group-auto-discovery',
    'nodes',
    'namespace',
    'status-config-map-name',
  ],
};
type ScalerName = keyof typeof KEPT_FLAGS;

const container = v.object({
  ...commandLine.entries,
  env: optional(v.array(v.object({ name: text }))),
});
type RawDeployment = { spec?: { template?: { spec?: { containers?: unknown } } } };

/** If a Deployment runs one of those programs: which, its version, and its flags as `name=value`. */
export function scalerIn(deployment: RawDeployment): Workload['scaler'] {
  const containers = deployment.spec?.template?.spec?.containers;
  for (const raw of Array.isArray(containers) ? (containers as Record<string, unknown>[]) : []) {
    const named = JSON.stringify([raw.name, raw.image, raw.command]);
    const program = /cluster-(proportional-)?autoscaler(?!-operator)/.exec(named)?.[0] as
      ScalerName | undefined;
    const parsed = program && v.safeParse(container, raw);
    if (!program || !parsed?.success) continue;
    const { image = '', env = [] } = parsed.output;
    return {
      program,
      version: /:v?(\d+\.\d+\.\d+)/.exec(image)?.[1],
      flags: flagsIn(parsed.output).flatMap(([name, value]) =>
        KEPT_FLAGS[program].includes(name) ? `${name}=${value}` : [],
      ),
      clusterApiDisabled:
        env.some(({ name }) => name === 'OPENSHIFT_CLUSTERAPI_DISABLE') || undefined,
    };
  }
  return undefined;
}

export function flagValues({ scaler }: Workload, name: string): string[] {
  return (scaler?.flags ?? []).flatMap((flag) =>
    flag.startsWith(`${name}=`) ? flag.slice(name.length + 1) : [],
  );
}

export function providerOf(autoscaler: Workload): string {
  return flagValues(autoscaler, 'cloud-provider').at(-1) ?? 'gce';
}

export function usesMachineGroups(autoscaler: Workload): boolean {
  return /^(cluster-?api|openshift)/.test(providerOf(autoscaler));
}
