import { toleranceOf, windowOf, type Settings } from '../decision/settings.ts';
import type { Hpa } from '../kube/hpa.ts';
import type { Case } from '../memory/case.ts';
import type { Release } from '../memory/release.ts';
import { formatDuration } from '../util/time.ts';
import type { Setting } from './explanation.ts';
import type { Ground } from './grounds.ts';

/** The names of the settings that went into a decision. */
export function settingsUsed(
  { trace }: Case,
  grounds: Ground[],
  release: Release | undefined,
): string[] {
  const uses = {
    tolerance: trace.leader,
    'downscale-stabilization': trace.leader,
    'sync-period': release ?? grounds.some(({ input }) => input === 'memory' || input === 'timing'),
    'kubernetes-version': true,
  };
  return Object.entries(uses).flatMap(([name, used]) => (used ? name : []));
}

/** The settings in force for one HPA, and where each came from. */
export function settingsAccount(hpa: Hpa, settings: Settings, used: string[]): Setting[] {
  const { sources, featureGates } = settings;
  const tolerance = (way: 'scaleUp' | 'scaleDown') =>
    Number(toleranceOf(hpa, way, settings).toPrecision(9));
  const [up, down] = [tolerance('scaleUp'), tolerance('scaleDown')];
  const ownTolerance = up !== settings.tolerance || down !== settings.tolerance;
  const ownWindow = hpa.behavior?.scaleDown.window !== undefined;
  const gates = Object.entries(featureGates).map((pair) => pair.join('='));
  const rows: [string, string, Setting['source']][] = [
    [
      'tolerance',
      up === down ? String(up) : `${up} up and ${down} down`,
      ownTolerance ? 'hpa' : sources.tolerance,
    ],
    [
      'downscale-stabilization',
      formatDuration(windowOf(hpa, 'scaleDown', settings)),
      ownWindow ? 'hpa' : sources.downscaleStabilization,
    ],
    [
      'cpu-initialization-period',
      formatDuration(settings.cpuInitializationPeriod),
      sources.cpuInitializationPeriod,
    ],
    [
      'initial-readiness-delay',
      formatDuration(settings.initialReadinessDelay),
      sources.initialReadinessDelay,
    ],
    ['sync-period', formatDuration(settings.syncPeriod), sources.syncPeriod],
    ['feature-gates', gates.join(','), sources.featureGates],
    ['kubernetes-version', `1.${settings.kubernetesVersion}`, sources.kubernetesVersion],
  ];
  return rows.map(([name, value, source]) => ({ name, value, source, used: used.includes(name) }));
}
