// The changes of the count that scrapes show. Each scrape has up to three counts, in this order of
// time: the one that the last sync found, the one that it left, and the workload's own.
import { scaledObjectName } from '../../../kube/hpa.ts';
import type { Frame } from './frames.ts';

export interface Change {
  /** The scrape that first shows it. */
  index: number;
  from: number;
  to: number;
  seen:
    /** The scrape has the status of the very sync that made it. */
    | 'inStatus'
    /** The last sync found it made. */
    | 'beforeSync'
    /** The workload has it, and the status does not. */
    | 'afterSync'
    | 'acrossHole';
}

export interface Counts {
  changes: Change[];
  /** For each scrape: the count, if any series says, and whether the HPA was setting another in vain. */
  replicas: (number | undefined)[];
  contested: boolean[];
}

/** An HPA that was never synced, or cannot read its target, reports zeros, as does one whose workload is at zero. */
function hasStatus({ current, desired, replicas, hpa }: Frame, count: number | undefined): boolean {
  if (current > 0 || desired > 0) return true;
  if (replicas !== undefined) return replicas === 0;
  return count !== undefined || hpa.minReplicas === 0 || scaledObjectName(hpa) !== undefined;
}

/** A sync that fails leaves the desired count of an earlier one standing beside a new current count. */
function showsRescale(frame: Frame, before: Frame | undefined, next: Frame | undefined): boolean {
  const { current, desired, replicas, hpa } = frame;
  if (frame.isStuck || current === desired || (desired === 0 && hpa.minReplicas > 0)) return false;
  if (replicas === desired || (before && before.desired !== desired)) return true;
  return frame.isActive ?? next?.current === desired;
}

/** The exporter hears of the HPA and of its workload a moment apart, and a scrape can fall in between. */
function isRace(
  { current, desired, replicas }: Frame,
  count: number,
  next: Frame | undefined,
): boolean {
  if (!next) return replicas === current && count === desired;
  const isAhead = next.current === count && next.desired === replicas;
  const isBehind =
    replicas === current &&
    count === desired &&
    (next.replicas === desired || next.current === desired);
  return isAhead || isBehind;
}

export function countsIn(frames: Frame[]): Counts {
  const counts: Counts = { changes: [], replicas: [], contested: [] };
  let count: number | undefined;
  frames.forEach((frame, index) => {
    const { current, desired, replicas, isAfterHole } = frame;
    const before = isAfterHole ? undefined : frames[index - 1];
    const next = frames[index + 1]?.isAfterHole ? undefined : frames[index + 1];
    const moveTo = (to: number, seen: Change['seen']): void => {
      if (count !== undefined && count !== to)
        counts.changes.push({ index, from: count, to, seen });
      count = to;
    };
    const isSynced = hasStatus(frame, count);
    const isNewStatus = before?.current !== current || before.desired !== desired;
    const isRescale = showsRescale(frame, before, next);
    const isSetAgain = count === current && replicas === desired;
    if (isSynced && (isNewStatus || isSetAgain)) {
      moveTo(current, isAfterHole ? 'acrossHole' : 'beforeSync');
      if (isRescale) moveTo(desired, 'inStatus');
    }
    if (replicas !== undefined && !(count !== undefined && isRace(frame, count, next)))
      moveTo(replicas, isAfterHole && !isSynced ? 'acrossHole' : 'afterSync');
    counts.replicas.push(count);
    const goesOn = isRescale || (!isNewStatus && counts.contested[index - 1] === true);
    counts.contested.push(goesOn && count !== desired);
  });
  return counts;
}
