// Counts that a workload had between two samples, and that the HPA's desired count never showed.
import { isAfterHole, valueAt, type Scraped } from '../snapshot/scraped.ts';

export interface StrayCount {
  /** From the start of the load. */
  time: number;
  count: number;
  /** It is under the desired counts before and after it. Otherwise it is over both. */
  isDip: boolean;
}

/** Steps to and from zero are KEDA's, or a pause. */
function strayFrom(count = 0, before = 0, after = 0): Omit<StrayCount, 'time'> | undefined {
  const [low, high] = [Math.min(before, after), Math.max(before, after)];
  if (count === 0 || low === 0 || (count >= low && count <= high)) return undefined;
  return { count, isDip: count < low };
}

/** The workload's own count at the sample before, or the one that the HPA's last sync found. */
function strayBefore(scraped: Scraped, index: number): Omit<StrayCount, 'time'> | undefined {
  const { desired, current, replicas } = scraped;
  const [before, after] = [valueAt(desired, index - 1), valueAt(desired, index)];
  const found = valueAt(current, index);
  // A status stands until the next sync and scrape, and its current count is then of an earlier rescale.
  const isSameStatus = before === after && found === valueAt(current, index - 1);
  return (
    strayFrom(valueAt(replicas, index - 1), before, after) ??
    (isSameStatus ? undefined : strayFrom(found, before, after))
  );
}

/** One that lasts for several samples counts once. */
export function strayCounts(scraped: Scraped): StrayCount[] {
  const { times } = scraped;
  const strays: StrayCount[] = [];
  let wasStray = false;
  for (const [index, time] of times.entries()) {
    const stray = isAfterHole(scraped, index) ? undefined : strayBefore(scraped, index);
    if (stray && !wasStray) strays.push({ ...stray, time: time - (times[0] ?? 0) });
    wasStray = stray !== undefined;
  }
  return strays;
}
