// The capacity that a simulation used, for programs and for people.
import { metricLabel } from '../kube/metric.ts';
import { amountAsNumber, formatAmount } from '../kube/quantity.ts';
import { listOf } from '../util/words.ts';
import type { Capacity, CapacitySource } from './capacity.ts';
import { isPerPodDemand } from './demand.ts';

export interface UsedCapacity {
  metric: string;
  /** In cores, bytes or the metric's own unit. */
  amount: number;
  /** False for a `Value` target, whose limit is the same at any count. */
  perPod: boolean;
  /** `target` is today's target plus its tolerance. */
  source: CapacitySource;
}

const SOURCES: Record<CapacitySource, string> = {
  flag: '--capacity',
  request: 'its request',
  limit: 'its limit',
  target: 'the target plus its tolerance',
};

const milliOf = ({ amount }: Capacity): bigint => BigInt(Math.round(amount));
const isPerPod = ({ metric, isShared }: Capacity): boolean => isShared || isPerPodDemand(metric);

export function usedCapacity(capacity: Capacity): UsedCapacity {
  const { metric, source } = capacity;
  const amount = amountAsNumber(milliOf(capacity), metric.unit);
  return { metric: metricLabel(metric), amount, perPod: isPerPod(capacity), source };
}

export function capacitySentence(capacities: Capacity[]): string {
  const limits = capacities.map((capacity) => {
    const { metric, source } = capacity;
    const amount = formatAmount(milliOf(capacity), metric.unit);
    return `${metricLabel(metric)} is above ${amount}${isPerPod(capacity) ? ' a Ready pod' : ''} (${SOURCES[source]})`;
  });
  const isGuessed = capacities.some(({ source }) => source !== 'flag');
  return `Overloaded while ${listOf(limits, 9, 'or')}.${isGuessed ? ' Set --capacity to what a pod can serve.' : ''}`;
}
