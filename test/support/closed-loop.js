// The model as docs/simulate.md states it, with no short cut: every pod, through `decide`, at every sync.
import { decide, remember } from '../../src/lib/decision/decide.ts';
import { firstSyncHistory } from '../../src/lib/decision/history.ts';
import { demandKey } from '../../src/lib/snapshot/load.ts';
import { times } from './random.js';

function demandAt({ series }, metric, time) {
  const { times: moments, values } = series.get(demandKey(metric));
  return values[
    Math.max(
      0,
      moments.findLastIndex((moment) => moment <= time),
    )
  ];
}

/** A pod that a sync removes still took its share of the samples of that moment. */
const wasServing = (pod, time) => pod.readyAt <= time && time <= pod.removedAt;

function readingOf(metric, everyPod, setup, cpuLimit, now) {
  const isResource = metric.type === 'Resource';
  const lag = isResource ? setup.metricsLag : 0;
  const demand = demandAt(setup.load, metric, now - lag);
  if (metric.type === 'External') return { kind: 'values', values: [BigInt(Math.ceil(demand))] };
  const serving = everyPod.filter((pod) => wasServing(pod, now - lag));
  const share = metric.name === 'memory' ? demand : demand / Math.max(1, serving.length);
  const value = BigInt(Math.ceil(metric.name === 'cpu' ? Math.min(share, cpuLimit) : share));
  // A pod that turns Ready just as the window opens is too late for it.
  const sample = { value, measuredFrom: lag > 0 ? now - 2 * lag - 0.5 : now };
  const listed = serving.filter(({ removedAt }) => removedAt === Infinity);
  return { kind: 'samples', samples: new Map(listed.map(({ name }) => [name, sample])) };
}

function factsOf({ name, createdAt, readyAt }, spec, now) {
  const state =
    readyAt <= now
      ? { phase: 'Running', ready: { status: 'True', since: readyAt } }
      : { phase: 'Pending', ready: undefined };
  return { name, spec, startedAt: createdAt, terminating: false, ...state };
}

export function plainLoop(spec, setup, cpuLimit) {
  const { load, settings, startup, podSpec, capacity } = setup;
  const status = {
    conditions: [{ type: 'ScaledToZero', status: spec.minReplicas ? 'False' : 'True' }],
  };
  const hpa = { ...spec, object: { ...spec.object, status } };
  const everyPod = [];
  const create = (createdAt, readyAt) =>
    everyPod.push({ name: `pod-${everyPod.length}`, createdAt, readyAt, removedAt: Infinity });
  const living = () => everyPod.filter(({ removedAt }) => removedAt === Infinity);
  times(setup.replicas, () => create(-1e9, -1e9));
  let history = firstSyncHistory(setup.replicas, 0);
  const run = { steps: [], podSeconds: 0, secondsOverloaded: 0, rescales: 0 };

  for (let now = 0; now <= load.duration; now += settings.syncPeriod) {
    const current = living().length;
    const input = {
      hpa,
      scale: { replicas: current, statusReplicas: current, selector: 'app=web' },
      selector: 'valid',
      pods: living().map((pod) => factsOf(pod, podSpec, now)),
      readings: hpa.metrics.map((metric) => readingOf(metric, everyPod, setup, cpuLimit, now)),
    };
    const trace = decide(input, settings, history, now);
    history = remember(history, trace, hpa, settings, now);
    const { desired, reason } = trace;
    for (const pod of living().slice(desired)) pod.removedAt = now;
    times(Math.max(0, desired - current), () => create(now, now + Math.max(1, startup)));

    const ready = living().filter(({ readyAt }) => readyAt <= now).length;
    const seconds = Math.min(settings.syncPeriod, load.duration - now) / 1000;
    const isOverloaded = capacity.some(
      ({ metric, amount, isShared }) =>
        demandAt(load, metric, now) > amount * (isShared ? ready : 1),
    );
    run.steps.push(`${ready}/${desired} ${reason}`);
    run.podSeconds += desired * seconds;
    if (isOverloaded) run.secondsOverloaded += seconds;
    if (desired !== current) run.rescales++;
  }
  return run;
}
