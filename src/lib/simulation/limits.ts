import { INT32_MAX } from '../kube/objects/fields.ts';
import { UsageError, UserError } from '../util/errors.ts';
import { formatDuration } from '../util/time.ts';
import { stepCount, type Setup } from './setup.ts';

/** Nearly a year of 15-second syncs. */
const MAX_STEPS = 2_000_000;

export function checkSize({ load, settings, replicas }: Setup): void {
  if (stepCount(load, settings) > MAX_STEPS) {
    throw new UserError(
      `the load spans ${formatDuration(load.duration)}, which is more than the limit of ${MAX_STEPS} syncs`,
      'Check its first and last time, or simulate a part of it.',
    );
  }
  if (replicas > INT32_MAX) {
    throw new UsageError(`a workload has at most ${INT32_MAX} replicas`, 'Lower --replicas.');
  }
}
