import type { Settings } from '../decision/settings.ts';
import type { PodSpec } from '../kube/objects/pod.ts';
import type { Load } from '../snapshot/load.ts';
import type { Capacity } from './capacity.ts';

/** All that a run depends on besides the spec. Plain data, so that it can go to another thread. */
export interface Setup {
  load: Load;
  settings: Settings;
  replicas: number;
  /** Its cpu limit caps what the controller reads. */
  podSpec: PodSpec;
  startup: number;
  /** How old a cpu or memory sample is when the controller reads it, and how long its window is. */
  metricsLag: number;
  /** Demand above any of these is overload, whichever metrics the spec has. */
  capacity: Capacity[];
}

export function stepCount({ duration }: Load, { syncPeriod }: Settings): number {
  return Math.floor(duration / syncPeriod) + 1;
}

/**
 * When the window opened of the samples that a sync reads. Real pods are made just after their sync,
 * so one that would turn Ready at that very moment is too late for it.
 */
export function windowOpening(now: number, metricsLag: number): number {
  return metricsLag > 0 ? now - 2 * metricsLag - 1 : now;
}
