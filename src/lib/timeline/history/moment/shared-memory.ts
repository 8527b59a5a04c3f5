// One look cannot tell resting memory from memory that follows the load. The scrapes around a rescale can.
import { isMemory } from '../../../kube/metric.ts';
import type { Column, Scraped } from '../../../snapshot/scraped.ts';

/** Each count's last level, since a new pod starts with little memory whatever it comes to rest at. */
function lastLevels(levels: Column, counts: Column): { level: number; pods: number }[] {
  return Array.from(levels, (level, index) => ({ level, pods: counts[index] ?? NaN }))
    .filter(({ level, pods }) => level > 0 && pods > 0)
    .filter(({ pods }, index, all) => pods !== all[index + 1]?.pods);
}

function fellWithMorePods(levels: Column | undefined, counts: Column | undefined): boolean {
  if (!levels || !counts) return false;
  return lastLevels(levels, counts).some((before, index, all) => {
    const after = all[index + 1];
    if (!after || after.pods <= before.pods) return false;
    const ifShared = (before.level * before.pods) / after.pods;
    return after.level <= (before.level + ifShared) / 2;
  });
}

/** Pods were added, and memory per pod fell at least half as far as sharing it would take it. */
export function showsSharedMemory({ metrics, current }: Scraped): boolean {
  return metrics.some(
    ({ metric, reported, measured, measuredPods }) =>
      isMemory(metric) &&
      (fellWithMorePods(reported, current) || fellWithMorePods(measured, measuredPods)),
  );
}
