// What a spec comes to on one part of a load.
import type { Hpa } from '../../kube/hpa.ts';
import { HOUR } from '../../util/time.ts';
import { runLoop, runTotals, type Budget, type Totals } from '../run.ts';
import type { Setup } from '../setup.ts';
import { podsAtTarget } from './demand-profile.ts';
import { stretchOf, type Part } from './stretches.ts';

export interface Score extends Totals {
  startReplicas: number;
}

export interface Scored {
  hpa: Hpa;
  score: Score;
}

/**
 * Starts from the count that a spec comes to on the load's first value, so that no spec is charged
 * for a cold start or for another spec's pods.
 */
export function settledOn(hpa: Hpa, setup: Part): Setup {
  if (setup.isStartGiven) return setup;
  const load = { ...stretchOf(setup.load, 0, 0), duration: HOUR };
  // Not from the minimum: the way up from it would let one that never binds change the whole run.
  const [needed = 0] = podsAtTarget(hpa.metrics, { ...setup, load });
  const start = Math.min(Math.max(1, hpa.minReplicas, Math.ceil(needed)), hpa.maxReplicas);
  const { replicas } = runLoop(hpa, { ...setup, load, replicas: start });
  return { ...setup, replicas: replicas.at(-1) ?? setup.replicas };
}

/** The most pods that the load calls for. A starting count that was given says nothing of that. */
export function peakOf(hpa: Hpa, setup: Part, score: Score): number {
  return (setup.isStartGiven ? scoreOf(hpa, { ...setup, isStartGiven: false }) : score)
    .peakReplicas;
}

/** Over the budget it stops, with the totals so far. */
export function scoreOf(hpa: Hpa, setup: Part, budget?: Budget): Score {
  const settled = settledOn(hpa, setup);
  return { ...runTotals(hpa, settled, budget), startReplicas: settled.replicas };
}
