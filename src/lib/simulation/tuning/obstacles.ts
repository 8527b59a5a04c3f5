// What the load itself shows against giving advice.
import type { Hpa } from '../../kube/hpa.ts';
import { isMemory, type Metric } from '../../kube/metric.ts';
import type { Setup } from '../setup.ts';
import { fallsWithPods, podsAtTarget } from './demand-profile.ts';
import { UNRESPONSIVE_SHARE } from './margins.ts';
import { peakOf, scoreOf, type Score } from './score.ts';

export type Obstacle = 'NeverLeftMinimum' | 'MemoryDecides' | 'ValueDecides';

/** By the demand and not by the count, which a minimum that equals the maximum would hide. */
function staysUnderMinimum(hpa: Hpa, setup: Setup, score: Score): boolean {
  if (peakOf(hpa, setup, score) > hpa.minReplicas) return false;
  const isFixed = hpa.minReplicas === hpa.maxReplicas;
  return !isFixed || podsAtTarget(hpa.metrics, setup).every((pods) => pods <= hpa.minReplicas);
}

/** The metrics that more pods do not lower, if they are what keeps the count up. */
function decidingUnresponsive(hpa: Hpa, setup: Setup, score: Score): Metric[] {
  const unresponsive = hpa.metrics.filter((metric) => !fallsWithPods(metric));
  if (unresponsive.length === 0 || unresponsive.length === hpa.metrics.length) return unresponsive;
  const without = scoreOf({ ...hpa, metrics: hpa.metrics.filter(fallsWithPods) }, setup);
  const decides = score.podHours > without.podHours * (1 + UNRESPONSIVE_SHARE);
  return decides ? unresponsive : [];
}

/** `hpa` is today's, with any pinned bound. */
export function obstacleOf(hpa: Hpa, setup: Setup): Obstacle | undefined {
  const score = scoreOf(hpa, setup);
  if (staysUnderMinimum(hpa, setup, score)) return 'NeverLeftMinimum';
  const deciding = decidingUnresponsive(hpa, setup, score);
  if (deciding.length === 0) return undefined;
  return deciding.some(isMemory) ? 'MemoryDecides' : 'ValueDecides';
}
