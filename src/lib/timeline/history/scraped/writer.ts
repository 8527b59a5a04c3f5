// Who made a change. It is another writer's only where the HPA's own series show that.
import { windowOf } from '../../../decision/settings.ts';
import { scaledObjectName } from '../../../kube/hpa.ts';
import { HPA, KEDA, OTHER, UNKNOWN, type Rescale, type Sign } from '../past.ts';
import type { Cause } from './cause.ts';
import type { Change } from './changes.ts';
import { specsAround, type Surroundings } from './trials.ts';

/** The sync whose status shows the change went the other way. */
function isReversedBy(change: Change, next: Change | undefined): boolean {
  if (next?.seen !== 'inStatus' || next.index !== change.index) return false;
  return (next.to - next.from) * (change.to - change.from) < 0;
}

/**
 * With a window longer than the scrapes are apart, the HPA cannot go up and at once down. It can go down
 * and at once up, if the load jumps, so without values that is a sign only where it happens again.
 */
function isTakenBack(
  change: Change,
  next: Change | undefined,
  { doubt }: Cause,
  { frames, changes, interval, settings }: Surroundings,
): boolean {
  const hpa = frames[change.index]?.hpa;
  if (!hpa || !isReversedBy(change, next)) return false;
  if (windowOf(hpa, 'scaleDown', settings) < 2 * interval) return false;
  if (change.to > change.from || doubt?.kind !== 'NoValues') return true;
  return changes.some(
    (other, place) =>
      other !== change &&
      other.to === change.to &&
      other.to < other.from &&
      isReversedBy(other, changes[place + 1]),
  );
}

function signOf(
  change: Change,
  next: Change | undefined,
  cause: Cause,
  around: Surroundings,
): Sign | undefined {
  const { from, to, seen, index } = change;
  const specs = specsAround(change, around.frames);
  const isOutside = specs.every(
    ({ minReplicas, maxReplicas }) =>
      to < minReplicas || to > maxReplicas || (from === 0 && minReplicas > 0),
  );
  if (isOutside) return 'OutOfRange';
  if (cause.isReproduced) return undefined;
  if (seen === 'afterSync') {
    // For a moment the HPA's own write shows before its status, and then the HPA stands by it.
    const later = around.frames[index + 1]?.desired ?? to;
    const isKept = (later - to) * (to - from) >= 0;
    return isKept && !cause.isAgainstMetrics ? undefined : 'NotDesired';
  }
  return isTakenBack(change, next, cause, around) ? 'TakenBack' : undefined;
}

export function writerOf(
  change: Change,
  next: Change | undefined,
  cause: Cause,
  around: Surroundings,
): Pick<Rescale, 'by' | 'sign'> {
  const { from, to, seen, index } = change;
  if (seen === 'inStatus') return { by: HPA };
  if (seen === 'acrossHole') return { by: UNKNOWN };
  const sign = signOf(change, next, cause, around);
  const hpa = around.frames[index]?.hpa;
  if (sign && (from === 0 || to === 0) && hpa && scaledObjectName(hpa) !== undefined)
    return { by: KEDA };
  if (sign) return { by: OTHER, sign };
  return { by: cause.reason !== 'Undetermined' || cause.trial ? HPA : UNKNOWN };
}
