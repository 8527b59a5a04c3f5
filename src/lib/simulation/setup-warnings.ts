// Where a run's overload would come from how it was set up, and not from the spec.
import { metricLabel } from '../kube/metric.ts';
import { formatAmount } from '../kube/quantity.ts';
import { demandKey } from '../snapshot/load.ts';
import { count } from '../util/words.ts';
import { cpuLimitOf } from './gauge.ts';
import type { Setup } from './setup.ts';

/** A manifest's count has nothing to do with the load, and a recorded one is of the load as it was. */
export function startWarnings({ load, capacity, replicas }: Setup): string[] {
  const needs = capacity.map(({ metric, amount, isShared }) =>
    isShared ? Math.ceil((load.series.get(demandKey(metric))?.values[0] ?? 0) / amount) : 0,
  );
  const needed = Math.max(0, ...needs);
  if (needed <= replicas) return [];
  return [
    `The run starts with ${count(replicas, 'pod')} where the load needs at least ${needed}, and that counts as overload. Start from another count with --replicas.`,
  ];
}

export function capacityWarnings(setup: Setup): string[] {
  return setup.capacity.flatMap(({ metric, amount }) => {
    const limit = cpuLimitOf(metric, setup);
    return amount > limit
      ? `The capacity for ${metricLabel(metric)} is above a pod's limit of ${formatAmount(BigInt(limit), 'cpu')}, so throttled pods do not count as overloaded.`
      : [];
  });
}
