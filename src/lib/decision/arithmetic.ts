import type { Hpa } from '../kube/hpa.ts';
import { INT32_MAX } from '../kube/objects/fields.ts';
import type { Scale } from '../kube/target.ts';
import type { Rules } from './rules.ts';
import { toleranceOf, type Settings } from './settings.ts';
import type { Proposal } from './trace.ts';

const INT32_MIN = -(2 ** 31);
const INT64_MAX = 2n ** 63n - 1n;

/** What a metric's proposal depends on besides its own reading. */
export interface MetricContext {
  scale: Scale;
  rules: Rules;
  withinTolerance: (ratio: number) => boolean;
}

export function toleranceTest(hpa: Hpa, settings: Settings): (ratio: number) => boolean {
  const up = toleranceOf(hpa, 'scaleUp', settings);
  const down = toleranceOf(hpa, 'scaleDown', settings);
  // The two forms differ in float64 exactly on the edge: 1.1 - 1 is a little over 0.1.
  return settings.rules.toleranceAsBounds
    ? (ratio) => 1 - down <= ratio && ratio <= 1 + up
    : (ratio) => Math.abs(1 - ratio) <= up;
}

/** A whole float as an int32. On amd64 one that does not fit turns negative, unless it is capped. */
export function toInt32(value: number, saturates: boolean): number {
  if (value > INT32_MAX && saturates) return INT32_MAX;
  return value >= INT32_MIN && value <= INT32_MAX ? value | 0 : INT32_MIN;
}

export function toInt64(value: bigint, saturates = false): bigint {
  return value > INT64_MAX && saturates ? INT64_MAX : BigInt.asIntN(64, value);
}

/** Rounds a wanted number of pods up, keeping the working for the account. */
export function roundedUp(exact: number, pods: number, saturates: boolean) {
  const replicas = toInt32(Math.ceil(exact), saturates);
  const overflowed = exact > 0 && replicas < 0;
  return { replicas, rule: { kind: 'scaled', pods, exact, overflowed } satisfies Proposal['rule'] };
}

export function directionVerdict(ratio: number): 'AboveTarget' | 'BelowTarget' {
  return ratio > 1 ? 'AboveTarget' : 'BelowTarget';
}
