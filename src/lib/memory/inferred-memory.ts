import { countAfter, type LastSync } from '../kube/last-sync.ts';
import { otherWriter } from '../kube/writers.ts';
import type { Case } from './case.ts';
import { inferRecommendations } from './inferred-recommendations.ts';
import { inferRescales } from './inferred-rescales.ts';
import { ANY_COUNT, firstSyncMemory, unseenUntil, type Memory, type Remembered } from './memory.ts';
import { pastRescales, type PastRescales } from './past-rescales.ts';
import { syncTimesOf, type SyncTimes } from './sync-times.ts';

/** What one look offers about the controller's memory. */
export interface Clues extends PastRescales {
  /** Its trace is the next sync as it would go with no memory. */
  subject: Case;
  last: LastSync;
  times: SyncTimes;
}

/** The count has moved since the status was written, and nobody else is seen to have moved it. */
function withUnreportedRescale(memory: Memory, { subject, last, times }: Clues): Memory {
  const { hpa, workload, trace, now } = subject;
  const change = (trace.current ?? countAfter(last)) - countAfter(last);
  if (change === 0 || !last.recommended || otherWriter(workload, hpa)) return memory;
  const amount = { least: Math.min(0, change), most: Math.max(0, change) };
  const rescale: Remembered = {
    amount,
    at: { earliest: times.last.earliest, latest: now },
    origin: 'assumed',
  };
  return {
    ...memory,
    recommendations: [...memory.recommendations, unseenUntil(now, ANY_COUNT)],
    rescales: [...memory.rescales, rescale],
  };
}

/** The controller's memory as far as the status, `lastScaleTime` and events give it away. */
export function inferMemory(subject: Case): Memory {
  const { hpa, trace, settings, now } = subject;
  const last = hpa.lastSync;
  // The controller starts remembering only once it has read the scale.
  if (!last || (last.ableToScale?.reason === 'FailedGetScale' && !last.scalingActive)) {
    return firstSyncMemory(trace.current ?? 0, settings, now);
  }
  const times = syncTimesOf(hpa, last, settings, now);
  const clues = { subject, last, times, ...pastRescales(subject) };
  const [recommendations, rescales] = [inferRecommendations(clues), inferRescales(clues)];
  const memory = {
    likely: { ...rescales.likely, recommendations: recommendations.likely },
    recommendations: recommendations.bounds,
    rescales: rescales.bounds,
    nextSync: times.next,
    isFirstSync: false,
  };
  return withUnreportedRescale(memory, clues);
}
