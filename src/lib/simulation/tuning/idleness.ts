// Whether a load is too idle to be evidence for a bolder spec.
import { MINUTE } from '../../util/time.ts';
import { BURST, BUSY_SHARE, ROUGH } from './margins.ts';

/** The minutes from each leap out of a lull until demand is idle again. */
function minutesInBursts(pods: Float64Array, idle: number): number {
  let [minutes, lull, isBurst] = [0, 0, false];
  pods.forEach((count, minute) => {
    if (count <= idle) {
      lull++;
      isBurst = false;
      return;
    }
    if (lull * MINUTE >= BURST.afterIdle) {
      const onset = pods.subarray(minute, minute + BURST.within / MINUTE);
      isBurst = onset.some((each) => each > idle * BURST.factor);
    }
    lull = 0;
    minutes += Number(isBurst);
  });
  return minutes;
}

/** Every spec meets a leap from its minimum, so they tie there as they do while it idles. */
function isEvidence(pods: Float64Array, idle: number): boolean {
  const busy = pods.filter((count) => count > idle).length;
  if (busy < BUSY_SHARE * pods.length) return false;
  const idlesOften = pods.length - busy >= BURST.idleShare * pods.length;
  return !idlesOften || minutesInBursts(pods, idle) <= busy / 2;
}

/** `pods` is the demand of each minute, and at or under `idle` any spec does as well as any other. */
export function isMostlyIdle(pods: Float64Array, idle: number): boolean {
  const length = Math.floor(pods.length / ROUGH.stretches);
  const stretches = Array.from({ length: ROUGH.stretches }, (_, index) =>
    pods.subarray(index * length, (index + 1) * length),
  );
  return stretches.filter((each) => isEvidence(each, idle)).length <= ROUGH.stretches / 2;
}
