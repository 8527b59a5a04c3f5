import type { Case } from '../memory/case.ts';

/** Points kept for the charts. */
const SERIES_LENGTH = 160;

export interface Point {
  time: number;
  replicas: number;
  /** Each metric's level over its target. */
  ratios: (number | undefined)[];
}

/** Adds a poll to a chart's points, in place of one that came just before it. */
export function plot(series: Point[], { trace, now, settings }: Case): void {
  const previous = series.at(-1);
  if (previous && now - previous.time < settings.syncPeriod / 2) series.pop();
  series.push({
    time: now,
    replicas: trace.current ?? 0,
    ratios: trace.metrics.map(({ proposal }) => proposal?.first.ratio),
  });
  if (series.length > SERIES_LENGTH) series.shift();
}
