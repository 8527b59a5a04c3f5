// A fix is applied today, so one for a past moment is given only while what it rests on still holds.
import type { Draft, FindingCode } from '../findings/finding.ts';
import { fix, type FixStep } from '../findings/fix.ts';
import type { Case } from '../memory/case.ts';

const OUTDATED = fix('That may have changed since. For a fix, explain it as it is now.');

/** They follow from the spec and the pods' resources. Any other is about pods or a failure of that time. */
const LASTING: FindingCode[] = [
  'CumulativeMetric',
  'DefaultMetric',
  'FixedCount',
  'Flapping',
  'MemoryDoesNotScale',
  'MissingRequests',
  'PodsAtLimit',
  'RemovedApiVersion',
  'RequestTooSmall',
  'ScalerCapped',
  'SidecarDilutes',
  'StartupCpuCounted',
  'TargetUnreachable',
  'ValueMultiplies',
];

/** A recording's moment has no `rebuilt`. Like a snapshot, it knows nothing of today. */
const asRecorded = (steps: FixStep[]): FixStep[] =>
  steps.some(({ type }) => type !== 'Advice')
    ? [...fix('This is for the state that was recorded; check that it still holds.'), ...steps]
    : steps;

export function pastFixOf({ code, fix: steps }: Draft, subject: Case): FixStep[] {
  const { rebuilt, hpa, workload } = subject;
  if (!rebuilt) return asRecorded(steps);
  // Without the workload, today's resources are not known.
  const isUnchanged = !rebuilt.isOutdated && workload !== undefined;
  // A patch replaces the whole list, and a metric without series is not in this one.
  const hasAllMetrics = hpa.metrics.length >= (hpa.object.spec.metrics?.length ?? 0);
  const isOnlyAdvice = steps.every(({ type }) => type === 'Advice');
  const holds = isUnchanged && (isOnlyAdvice || (hasAllMetrics && LASTING.includes(code)));
  return holds || steps.length === 0 ? steps : OUTDATED;
}

export function pastRemedyOf(remedy: FixStep[], { rebuilt, trace }: Case): FixStep[] {
  if (!rebuilt) return asRecorded(remedy);
  const mayHaveStarted = trace.current === 0 && rebuilt.replicasToday !== 0;
  return rebuilt.isOutdated || mayHaveStarted ? OUTDATED : remedy;
}
