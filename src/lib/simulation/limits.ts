import type { Hpa } from '../kube/hpa.ts';
import { UsageError, UserError } from '../util/errors.ts';
import { formatDuration } from '../util/time.ts';
import { stepCount, type Setup } from './run.ts';

/** Nearly a year of 15-second syncs. */
const MAX_STEPS = 2_000_000;

const MAX_PODS = 100_000;

export function checkSize({ load: demand, settings, replicas }: Setup, specs: Hpa[]): void {
  if (stepCount(demand, settings) > MAX_STEPS) {
    throw new UserError(
      `the load spans ${formatDuration(demand.duration)}, which is more than the limit of ${MAX_STEPS} syncs`,
      'Check its first and last time, or simulate a part of it.',
    );
  }
  if (Math.max(replicas, ...specs.map(({ maxReplicas }) => maxReplicas)) > MAX_PODS) {
    throw new UsageError(
      `simulate handles up to ${MAX_PODS} replicas`,
      'Lower the maximum or --replicas.',
    );
  }
}
