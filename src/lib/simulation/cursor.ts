import type { Metric } from '../kube/metric.ts';
import { demandKey, type Load, type Series } from '../snapshot/load.ts';

/** Reads a metric's demand forward in time. Before its first value, that value holds. */
export class Cursor {
  private readonly series: Series;
  private index = 0;
  /** When the value last read gives way to the next. */
  changesAt: number;

  constructor({ series }: Load, metric: Metric) {
    this.series = series.get(demandKey(metric)) ?? { times: [], values: [] };
    this.changesAt = this.series.times[1] ?? Infinity;
  }

  at(time: number): number {
    while (this.changesAt <= time) this.changesAt = this.series.times[++this.index + 1] ?? Infinity;
    return this.series.values[this.index] ?? 0;
  }
}
