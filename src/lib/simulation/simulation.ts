// The JSON form of a simulation, and the words that go with it.
import type { Reason } from '../decision/trace.ts';
import type { Integer } from '../explain/explanation.ts';
import { identityOf, type Hpa, type HpaIdentity } from '../kube/hpa.ts';
import { formatDuration, HOUR, SECOND } from '../util/time.ts';
import { count, listOf } from '../util/words.ts';
import { LONGEST_STEADY } from './demand.ts';
import type { Run } from './run.ts';

export interface SimulationStep {
  seconds: number;
  /** The count that this sync leaves. */
  replicas: Integer;
  readyReplicas: Integer;
  reason: Reason;
}

export interface Simulation extends HpaIdentity {
  variant: 'current' | 'candidate';
  podHours: number;
  /** While demand per Ready pod was above the capacity, which is the same for every spec. */
  secondsOverloaded: number;
  /** While the controller read any metric above this spec's own target, by however little. */
  secondsAboveTarget: number;
  rescales: Integer;
  peakReplicas: Integer;
  finalReplicas: Integer;
  steps: SimulationStep[];
}

export interface Variant {
  variant: Simulation['variant'];
  hpa: Hpa;
  run: Run;
}

/** `syncPeriod` is given when the steps are wanted; a chart does without them. */
export function simulationOf({ variant, hpa, run }: Variant, syncPeriod?: number): Simulation {
  const {
    podHours,
    secondsOverloaded,
    secondsAboveTarget,
    rescales,
    peakReplicas,
    replicas,
    ready,
    reasons,
  } = run;
  const steps = syncPeriod
    ? reasons.map((reason, step) => ({
        seconds: (step * syncPeriod) / SECOND,
        replicas: replicas[step] ?? 0,
        readyReplicas: ready[step] ?? 0,
        reason,
      }))
    : [];
  const totals = {
    podHours: Number(podHours.toFixed(6)),
    secondsOverloaded,
    secondsAboveTarget,
    rescales,
    peakReplicas,
    finalReplicas: replicas.at(-1) ?? 0,
  };
  return { ...identityOf(hpa), variant, ...totals, steps };
}

const above = ({ secondsAboveTarget }: Run): string => formatDuration(secondsAboveTarget * SECOND);

export function formatPodHours(hours: number): string {
  return String(Number(hours.toFixed(hours < 10 ? 2 : 1)));
}

function settling({ run }: Variant, syncPeriod: number): string {
  const { lastMove } = run;
  const pods = count(run.replicas.at(-1) ?? 0, 'replica');
  if (lastMove === undefined) return `stays at ${pods}`;
  if (LONGEST_STEADY - lastMove * syncPeriod > HOUR) {
    return `settles at ${pods}${lastMove > 0 ? ` after ${formatDuration(lastMove * syncPeriod)}` : ' at once'}`;
  }
  const late = run.replicas.slice(run.replicas.length >> 1).sort();
  return `has not settled after a day, moving between ${late[0] ?? 0} and ${late.at(-1) ?? 0} replicas`;
}

export function steadySummary(
  [current, candidate]: [Variant, Variant?],
  syncPeriod: number,
): string {
  const own = `the current spec ${settling(current, syncPeriod)}`;
  return `With today's demand held steady, ${candidate ? `the candidate ${settling(candidate, syncPeriod)}, while ${own}` : own}.`;
}

/** One sentence on the difference. */
export function loadSummary([{ run: current }, other]: [Variant, Variant?]): string {
  if (!other) {
    return `On this load the current spec peaks at ${count(current.peakReplicas, 'replica')}, rescales ${count(current.rescales, 'time')} and is above target for ${above(current)}.`;
  }
  const { run: candidate } = other;
  const change =
    current.podHours > 0 ? Math.round((candidate.podHours / current.podHours - 1) * 100) : 0;
  const differences = [
    above(candidate) !== above(current) &&
      `is above target for ${above(candidate)} instead of ${above(current)}`,
    change !== 0 && `uses ${Math.abs(change)}% ${change > 0 ? 'more' : 'fewer'} pod-hours`,
    candidate.peakReplicas !== current.peakReplicas &&
      `peaks at ${candidate.peakReplicas} instead of ${current.peakReplicas}`,
    candidate.rescales !== current.rescales &&
      `rescales ${count(candidate.rescales, 'time')} instead of ${current.rescales}`,
  ].filter((clause) => clause !== false);
  if (differences.length > 0) return `The candidate ${listOf(differences)}.`;
  const identical = candidate.replicas.every(
    (replicas, step) => replicas === current.replicas[step],
  );
  return identical
    ? 'On this load the candidate makes no difference.'
    : 'On this load the candidate differs only in the timing of its rescales.';
}
