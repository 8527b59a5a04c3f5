// The rules move the count, and yet it stayed: under another `behavior` than today's, say, or a controller that was down.
import { windowOf } from '../../decision/settings.ts';
import { countLeading, groupBy } from '../../util/lists.ts';
import { lengthOf, ratioOf, type Moment, type Past } from './past.ts';
import { runsOf, type Stretch } from './stretch.ts';

/** A level that is this far from its target is beyond any usual tolerance, and any error of a scrape. */
const CLEARLY_OFF = 0.25;
/** A move that is due shows within this many scrapes or syncs, whichever are further apart. */
const LOOKS_TO_MOVE = 6;

/** 1 for up, -1 for down, and 0 if no move is clearly due. */
function wayDue({ due, replicas, leader, isContested }: Moment): number {
  if (due === undefined || !leader || isContested) return 0;
  return Math.abs(ratioOf(leader) - 1) > CLEARLY_OFF ? Math.sign(due - replicas) : 0;
}

function byCount(run: Stretch): Stretch[] {
  return [...groupBy(run.moments, ({ replicas }) => replicas).values()].map((moments) => ({
    ...run,
    start: moments[0]?.start ?? run.start,
    end: moments.at(-1)?.end ?? run.end,
    moments,
  }));
}

/**
 * The part of a wait that is past the window. A controller that has just started, or a sync
 * that no scrape saw, can hold the count for one window without a trace.
 */
function lengthPastWindow(stay: Stretch, { moments, hpa, settings }: Past): number {
  let first = countLeading(moments, ({ start }) => start < stay.start);
  while (moments[first - 1]?.reason === 'ScaleDownStabilized') first--;
  const windowEnd = (moments[first]?.start ?? stay.start) + windowOf(hpa, 'scaleDown', settings);
  return stay.end - Math.max(stay.start, windowEnd);
}

export function unexplainedHolds(past: Past): Stretch[] {
  const { moments, interval, settings } = past;
  const patience = LOOKS_TO_MOVE * Math.max(interval, settings.syncPeriod);
  const low = runsOf('StayedLow', moments, (moment) => wayDue(moment) > 0).flatMap(byCount);
  const high = runsOf('StayedHigh', moments, (moment) => wayDue(moment) < 0).flatMap(byCount);
  return [
    ...low.filter((stay) => lengthOf(stay) >= patience),
    ...high.filter((stay) => lengthPastWindow(stay, past) >= patience),
  ];
}
