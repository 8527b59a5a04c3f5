import { explain } from '../explain/explain.ts';
import type { Explanation } from '../explain/explanation.ts';
import type { Metric } from '../kube/metric.ts';
import type { Point } from './series.ts';
import type { Timeline } from './timeline.ts';

export interface Watched {
  explanation: Explanation;
  metrics: Metric[];
  series: Point[];
}

/** Up to this many HPAs, countdowns tick each second; beyond it a screen follows the polls. */
const MOST_TICKING = 50;

/** Returns a function that gives every watched HPA as of a time, for a screen. */
export function overviewOf(timeline: Timeline): (now: number) => Watched[] {
  const explained = new WeakMap<object, Watched>();
  return (now) =>
    [...timeline.trackers.values()].flatMap(({ decided, series }) => {
      if (!decided) return [];
      const { size } = timeline.trackers;
      const ticking = size <= MOST_TICKING && timeline.disconnectedAt === undefined;
      const known = ticking ? undefined : explained.get(decided);
      const fresh = known ?? {
        explanation: explain(ticking ? { ...decided, now } : decided, { brief: size > 1 }),
        metrics: decided.hpa.metrics,
        series,
      };
      explained.set(decided, fresh);
      return fresh;
    });
}
