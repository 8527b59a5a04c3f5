import { remember } from '../decision/decide.ts';
import type { History } from '../decision/history.ts';
import { windowOf } from '../decision/settings.ts';
import { exactly, type Span } from '../util/bounds.ts';
import { unique } from '../util/lists.ts';
import { proposedBy, type DecidedCase } from './case.ts';
import {
  countAt,
  extremeHistory,
  possibleCounts,
  turningPoints,
  type Proposed,
} from './extremes.ts';
import { SYNC_DELAY, type Memory, type MemoryBounds, type Remembered } from './memory.ts';

/** When a window or rate limit lets the count move on, if the metrics stay as they are. */
export interface Release extends Span {
  replicas: number;
  /** Recommendations that we did not see may stop it on the way there. */
  mayStopShort: boolean;
}

const movesOn = (time: number, history: History, proposed: Proposed): boolean =>
  (countAt(time, history, proposed) - proposed.current) *
    (proposed.recommended - proposed.current) >
  0;

/** When the count first moves toward the recommendation, given when the first sync comes that could move it. */
function firstMove(bounds: MemoryBounds, firstSync: Span, proposed: Proposed): Span | undefined {
  const betweenSyncs = proposed.settings.syncPeriod + SYNC_DELAY;
  const goesUp = proposed.recommended > proposed.current;
  const eager = extremeHistory(bounds, goesUp ? 'more' : 'fewer', proposed);
  const reluctant = extremeHistory(bounds, goesUp ? 'fewer' : 'more', proposed);
  const earliest = turningPoints(firstSync.earliest, eager, proposed).find((time) =>
    movesOn(time, eager, proposed),
  );
  // A limit can tighten again, so the way has to stay open until a sync is sure to have come.
  const points = turningPoints(firstSync.latest - betweenSyncs, reluctant, proposed);
  const shut = points.filter((time) => !movesOn(time, reluctant, proposed));
  const open = points.find(
    (time) => !shut.some((other) => other >= time && other <= time + betweenSyncs),
  );
  if (earliest === undefined || open === undefined) return undefined;
  return { earliest, latest: Math.max(earliest, open) + betweenSyncs };
}

/** When the move after the next sync's own comes, whichever count that one turns out to set. */
function secondMove(memory: Memory, likelyCount: number, proposed: Proposed): Span | undefined {
  const { current, settings } = proposed;
  const way = Math.sign(likelyCount - current);
  const first =
    (way === Math.sign(proposed.recommended - current) &&
      firstMove(memory, memory.nextSync, proposed)) ||
    memory.nextSync;
  const { least, most } = possibleCounts(memory, first, proposed);
  const counts = unique(
    [likelyCount, least, most].map((count) =>
      (count - current) * way > 0 ? count : current + way,
    ),
  );
  const syncAfter = {
    earliest: first.earliest + settings.syncPeriod - SYNC_DELAY,
    latest: first.latest + settings.syncPeriod + SYNC_DELAY,
  };
  const spans = counts.flatMap((count) => {
    const rescale: Remembered = { amount: exactly(count - current), at: first, origin: 'assumed' };
    const after = { ...memory, rescales: [...memory.rescales, rescale] };
    return firstMove(after, syncAfter, { ...proposed, current: count }) ?? [];
  });
  if (spans.length === 0) return undefined;
  return {
    earliest: Math.min(...spans.map(({ earliest }) => earliest)),
    latest: Math.max(...spans.map(({ latest }) => latest)),
  };
}

/** The count that it most likely moves on to after the next sync. */
function likelyNextCount({ trace, memory }: DecidedCase, proposed: Proposed): number | undefined {
  const { hpa, settings } = proposed;
  const history = remember(memory.likely, trace, hpa, settings, memory.nextSync.likely);
  const after = { ...proposed, current: trace.desired ?? proposed.current };
  const time = turningPoints(memory.nextSync.likely + settings.syncPeriod, history, after).find(
    (each) => movesOn(each, history, after),
  );
  return time === undefined ? undefined : countAt(time, history, after);
}

export function releaseOf(subject: DecidedCase): Release | undefined {
  const { trace, memory } = subject;
  const proposed = proposedBy(subject);
  if (!proposed || trace.desired === undefined || trace.desired === proposed.recommended)
    return undefined;
  const replicas = likelyNextCount(subject, proposed);
  if (replicas === undefined) return undefined;
  const span =
    trace.desired === proposed.current
      ? firstMove(memory, memory.nextSync, proposed)
      : secondMove(memory, trace.desired, proposed);
  if (!span) return undefined;
  const window = windowOf(
    proposed.hpa,
    replicas > trace.desired ? 'scaleUp' : 'scaleDown',
    proposed.settings,
  );
  const mayStopShort =
    !memory.isFirstSync &&
    memory.recommendations.some(
      ({ origin, at }) => origin !== 'observed' && at.latest + window > span.earliest,
    );
  return { ...span, replicas, mayStopShort };
}
