// Pods that are throttled, or too few, use less than was asked of them, and only that is recorded.
import { LIMIT } from '../../../findings/alarm-levels.ts';
import { isCpu } from '../../../kube/metric.ts';
import { countLeading } from '../../../util/lists.ts';
import { MINUTE } from '../../../util/time.ts';
import { Cursor } from '../../cursor.ts';
import { cpuLimitOf } from '../../gauge.ts';
import { podsAtTarget } from '../demand-profile.ts';
import type { Job } from '../tune.ts';
import { formatShare } from './figures.ts';
import type { Recorded } from './recorded.ts';

/** A few minutes in two weeks are not worth a warning. */
const LEAST_SHARE = 0.001;

export function lowerBounds({ hpa, setup }: Job, { load, ran }: Recorded): string[] {
  const needed = podsAtTarget(hpa.metrics, { ...setup, load });
  const shareOf = (holds: (time: number, minute: number) => boolean): number =>
    needed.filter((_, minute) => holds(minute * MINUTE, minute)).length / needed.length;
  // Where the counts are not known, there were at most as many pods as the maximum.
  const countAt = (time: number): number =>
    ran?.values[countLeading(ran.times, (each) => each <= time) - 1] ?? hpa.maxReplicas;

  const capped = shareOf(
    (time, minute) => countAt(time) === hpa.maxReplicas && (needed[minute] ?? 0) > hpa.maxReplicas,
  );
  const throttled = Math.max(
    0,
    ...hpa.metrics.filter(isCpu).map((metric) => {
      const [usage, limit] = [new Cursor(load, metric), cpuLimitOf(metric, setup)];
      return shareOf((time) => usage.at(time) > LIMIT.reached * limit * countAt(time));
    }),
  );
  return [
    capped >= LEAST_SHARE &&
      `${ran ? 'It was capped at its maximum' : "Today's spec wants more than its maximum"} for ${formatShare(capped)} of the load. Usage recorded while capped is a lower bound, so it may need more pods than shown.`,
    throttled >= LEAST_SHARE &&
      `The pods were at their cpu limit for ${ran ? '' : 'at least '}${formatShare(throttled)} of the load. Usage recorded at a limit is a lower bound, so it may need more pods than shown.`,
  ].filter((sentence) => typeof sentence === 'string');
}
