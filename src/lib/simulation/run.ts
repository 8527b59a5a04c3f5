import { conclude, decide, remember } from '../decision/decide.ts';
import { firstSyncHistory, longestPeriod } from '../decision/history.ts';
import { windowOf, type Settings } from '../decision/settings.ts';
import type { Reading, Reason, Trace } from '../decision/trace.ts';
import type { Hpa } from '../kube/hpa.ts';
import { isPerPod, type Metric } from '../kube/metric.ts';
import type { PodSpec } from '../kube/objects/pod.ts';
import type { PodFacts } from '../kube/pod.ts';
import { demandKey, type Load, type Series } from '../snapshot/load.ts';
import { HOUR, SECOND } from '../util/time.ts';
import { isPerPodDemand } from './demand.ts';

export interface Setup {
  load: Load;
  settings: Settings;
  replicas: number;
  podSpec: PodSpec;
  startup: number;
}

/** One entry a sync: the counts that it leaves, and why. */
export interface Run {
  replicas: Int32Array;
  ready: Int32Array;
  reasons: Reason[];
  podHours: number;
  secondsAboveTarget: number;
  rescales: number;
  peakReplicas: number;
  /** The step of the last rescale, if there was one. */
  lastMove?: number;
}

/** Reads a series forward in time. Before its first value, that value holds. */
function cursorOn({ times, values }: Series): (time: number) => number {
  let index = 0;
  return (time) => {
    while ((times[index + 1] ?? Infinity) <= time) index++;
    return values[index] ?? 0;
  };
}

export function stepCount({ duration }: Load, { syncPeriod }: Settings): number {
  return Math.floor(duration / syncPeriod) + 1;
}

/** The pods of a workload with `ready` of `replicas` Ready, and one sample that all the Ready share. */
function podsFor(replicas: number, ready: number, spec: PodSpec, metrics: Metric[]) {
  const pods = Array.from({ length: replicas }, (_, index): PodFacts => {
    const base = { name: String(index), terminating: false, spec, startedAt: 0 };
    return index < ready
      ? { phase: 'Running', ready: { status: 'True' }, ...base }
      : { phase: 'Pending', ready: undefined, ...base };
  });
  const shared = metrics.map(() => {
    const sample = { value: 0n, measuredFrom: 0 };
    return { sample, samples: new Map(pods.slice(0, ready).map(({ name }) => [name, sample])) };
  });
  return { replicas, ready, pods, shared };
}

/** A closed loop through the controller's decision: each count it sets changes what it reads next. */
export function runLoop(
  spec: Hpa,
  { load, settings, podSpec, startup, replicas: start }: Setup,
): Run {
  // Nothing but the HPA moves the count here, so a count of zero is always its own doing.
  const conditions = [{ type: 'ScaledToZero', status: spec.minReplicas === 0 ? 'True' : 'False' }];
  const hpa = { ...spec, object: { ...spec.object, status: { conditions } } };
  const { syncPeriod } = settings;
  const steps = stepCount(load, settings);
  const cursors = hpa.metrics.map((metric) =>
    cursorOn(load.series.get(demandKey(metric)) ?? { times: [], values: [] }),
  );
  const run: Run = {
    replicas: new Int32Array(steps),
    ready: new Int32Array(steps),
    reasons: [],
    podHours: 0,
    secondsAboveTarget: 0,
    rescales: 0,
    peakReplicas: start,
  };
  let history = firstSyncHistory(start, 0);
  let [replicas, ready] = [start, start];
  let starting: number[] = [];
  let fleet = podsFor(replicas, ready, podSpec, hpa.metrics);
  let previous: { demands: number[]; trace: Trace } | undefined;

  for (let step = 0; step < steps; step++) {
    const now = step * syncPeriod;
    starting = starting.length > 0 ? starting.filter((readyAt) => readyAt > now) : starting;
    ready = replicas - starting.length;
    if (fleet.replicas !== replicas || fleet.ready !== ready) {
      fleet = podsFor(replicas, ready, podSpec, hpa.metrics);
      previous = undefined;
    }
    const demands = cursors.map((demandAt) => demandAt(now));
    const { leader, metrics, settlement } = previous?.demands.every(
      (demand, index) => demand === demands[index],
    )
      ? previous.trace
      : ({} as Partial<Trace>);
    let trace: Trace;
    if (leader && metrics && settlement)
      trace = conclude({ leader, metrics }, { hpa, current: replicas, history, settings, now });
    else {
      const readings = hpa.metrics.map((metric, index): Reading => {
        const [demand = 0, shared] = [demands[index], fleet.shared[index]];
        if (!isPerPod(metric) || !shared)
          return { kind: 'values', values: [BigInt(Math.ceil(demand))] };
        shared.sample.value = BigInt(
          Math.ceil(isPerPodDemand(metric) ? demand : demand / Math.max(ready, 1)),
        );
        return { kind: 'samples', samples: shared.samples };
      });
      const scale = { replicas, statusReplicas: replicas, selector: 'simulated' };
      trace = decide(
        { hpa, scale, selector: 'valid', pods: fleet.pods, readings },
        settings,
        history,
        now,
      );
    }
    previous = { demands, trace };
    history = remember(history, trace, hpa, settings, now);

    const desired = trace.desired ?? replicas;
    const unserved = ready === 0 && demands.some((demand) => demand > 0);
    const above =
      unserved || trace.metrics.some(({ proposal }) => proposal && proposal.first.ratio > 1);
    // As in a ReplicaSet, the pods that are not Ready yet go first.
    if (desired < replicas)
      starting = starting.slice(0, Math.max(0, starting.length - (replicas - desired)));
    for (let added = replicas; added < desired; added++) starting.push(now + startup);
    if (desired !== replicas) {
      run.rescales++;
      run.lastMove = step;
    }
    replicas = desired;

    const lasts = Math.min(syncPeriod, load.duration - now);
    run.replicas[step] = replicas;
    run.ready[step] = replicas - starting.length;
    run.reasons.push(trace.reason);
    run.podHours += (replicas * lasts) / HOUR;
    run.secondsAboveTarget += above ? lasts / SECOND : 0;
    run.peakReplicas = Math.max(run.peakReplicas, replicas);
  }
  return run;
}

/** Under steady demand: how long until the count has stopped moving, with time to see that it has. */
export function timeToSettle(hpa: Hpa, setup: Setup): number {
  const { settings, startup } = setup;
  const { lastMove } = runLoop(hpa, setup);
  const stepsToLastMove = lastMove === undefined ? 0 : lastMove + 1;
  const waits = (['scaleUp', 'scaleDown'] as const).flatMap((way) => [
    windowOf(hpa, way, settings),
    longestPeriod(hpa, way),
  ]);
  return Math.min(
    setup.load.duration,
    (stepsToLastMove + 1) * settings.syncPeriod + startup + Math.max(...waits),
  );
}
