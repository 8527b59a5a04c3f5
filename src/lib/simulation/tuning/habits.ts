// How today's spec spends the whole load.
import type { Hpa } from '../../kube/hpa.ts';
import { DAY } from '../../util/time.ts';
import type { Run } from '../run.ts';

export interface Habits {
  /** From 0 to 1. */
  shareAtMin: number;
  shareAtMax: number;
  rescalesPerDay: number;
}

export function habitsOf(hpa: Hpa, { replicas, rescales }: Run, duration: number): Habits {
  const shareAt = (bound: number): number =>
    replicas.reduce((total, count) => total + Number(count === bound), 0) / replicas.length;
  return {
    shareAtMin: shareAt(hpa.minReplicas),
    shareAtMax: shareAt(hpa.maxReplicas),
    rescalesPerDay: duration > 0 ? (rescales * DAY) / duration : 0,
  };
}
