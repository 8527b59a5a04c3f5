// Whether another writer kept resetting the count during a load.
import { windowOf } from '../../../decision/settings.ts';
import { DAY, MINUTE } from '../../../util/time.ts';
import { podsAtTarget } from '../demand-profile.ts';
import { FIGHT } from '../margins.ts';
import type { Job } from '../tune.ts';
import type { Recorded } from './recorded.ts';

/** The minutes of demand before a count that could have called for it. */
const LOOK_BACK = 6;
/** With a shorter window, the HPA itself can go there and back between two samples. */
const LEAST_WINDOW = 2 * MINUTE;

export interface Overwrites {
  /** The counts that came and went against the demand. A sample a minute misses many more. */
  counts: number[];
  isFight: boolean;
}

export function overwritesIn({ hpa, setup }: Job, { strays = [], load }: Recorded): Overwrites {
  if (strays.length === 0) return { counts: [], isFight: false };
  const needed = podsAtTarget(hpa.metrics, { ...setup, load });
  const counts = strays
    .filter(({ time, count, isDip }) => {
      const minute = Math.floor(time / MINUTE);
      const before = needed.subarray(Math.max(0, minute - LOOK_BACK), minute);
      // The HPA scales down only once demand has been low for a whole window.
      return isDip
        ? before.every((pods) => pods > count)
        : before.every((pods) => pods <= count - 1);
    })
    .map(({ count }) => count);
  const isFrequent = counts.length >= Math.max(FIGHT.times, (FIGHT.aDay * load.duration) / DAY);
  const isCertain = windowOf(hpa, 'scaleDown', setup.settings) >= LEAST_WINDOW;
  return { counts, isFight: isFrequent && isCertain };
}
