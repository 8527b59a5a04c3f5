import type { Reason } from '../../decision/trace.ts';
import type { Case } from '../../memory/case.ts';

const HOLDS: Record<Reason, string> = {
  FailedGetScale: 'no target',
  ScalingDisabled: 'at zero',
  AboveMaxReplicas: 'above max',
  BelowMinReplicas: 'below min',
  InvalidSelector: 'no selector',
  AmbiguousSelector: 'pods shared',
  AboveTarget: 'steady',
  BelowTarget: 'steady',
  WithinTolerance: 'steady',
  Rounding: 'steady',
  UnreadyPods: 'held',
  MissingMetrics: 'held',
  MetricFailed: 'no metric',
  ScaleUpStabilized: 'waiting',
  ScaleDownStabilized: 'waiting',
  ScaleUpLimit: 'rate-limited',
  ScaleDownLimit: 'rate-limited',
  TooManyReplicas: 'at max',
  TooFewReplicas: 'at min',
  Undetermined: 'unknown',
};

export const holdText = (reason: Reason): string => HOLDS[reason];

/** The reason code in a word or two. */
export function stateOf(
  { trace: { reason, current = 0, desired = 0 } }: Case,
  isFaulty: boolean,
): string {
  if (desired !== current) return desired > current ? 'scaling up' : 'scaling down';
  if (reason === 'ScalingDisabled' && current > 0) return 'no HPA';
  // Beside a fault, "steady" would reassure.
  return isFaulty && HOLDS[reason] === 'steady' ? 'held' : HOLDS[reason];
}
