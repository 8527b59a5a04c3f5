// Why the count was what it was at one scrape.
import { weigh } from '../../../decision/decide.ts';
import type { MetricResult, Reason, Trace } from '../../../decision/trace.ts';
import { remembered } from '../../../util/lists.ts';
import { rateLimitIn } from '../trace-facts.ts';
import type { Moment } from '../past.ts';
import { isLimit } from './cause.ts';
import { isPartial, neighbours, type Frame } from './frames.ts';
import { measuredAfter, proposalsOf } from './proposals.ts';
import type { Surroundings, Trial } from './trials.ts';
import { isSettled, viewsOf } from './views.ts';

export type Hold = Pick<Moment, 'reason' | 'wanted' | 'leader' | 'rateLimit' | 'due'>;

/** An entry of the memory may be up to an interval younger than it seems, if only that keeps the count. */
function weighedToKeep(
  count: number,
  metrics: MetricResult[],
  { hpa, time: now }: Frame,
  { interval, settings, recollection }: Surroundings,
): Pick<Trial, 'history' | 'trace'> {
  const under = (later: number) => {
    const history = recollection.historyAt(now, later);
    return { history, trace: weigh(metrics, { hpa, current: count, history, settings, now }) };
  };
  const asItSeems = under(0);
  return asItSeems.trace.desired === count ? asItSeems : under(1.5 * interval);
}

/** The sync that would keep `count`. */
export function holdingTrial(
  index: number,
  frame: Frame,
  count: number,
  around: Surroundings,
): Trial | undefined {
  const { frames, settings } = around;
  const { hpa, time: now } = frame;
  const witness = isSettled(frames, index)
    ? index
    : neighbours(frames, index, [1, 2]).find((other) => isSettled(frames, other));
  const [view] = viewsOf(frames, witness ?? index, settings);
  if (!view) return undefined;
  const metrics = proposalsOf(view, count, hpa, settings);
  const { history, trace } = weighedToKeep(count, metrics, frame, around);
  return { view, hpa, history, now, trace };
}

/** By the ScalingLimited condition, which does not say which limit. */
function reportedLimit(
  { hpa, desired }: Frame,
  wanted: number | undefined,
  before: Reason | undefined,
): Reason {
  if (hpa.minReplicas === hpa.maxReplicas && (wanted ?? desired) === desired) return 'Undetermined';
  if (desired === hpa.maxReplicas)
    return (wanted ?? desired) >= desired ? 'TooManyReplicas' : 'ScaleDownStabilized';
  if (desired === hpa.minReplicas)
    return (wanted ?? desired) <= desired ? 'TooFewReplicas' : 'ScaleUpLimit';
  if (wanted !== undefined && wanted !== desired)
    return wanted > desired ? 'ScaleUpLimit' : 'ScaleDownLimit';
  return before === 'ScaleUpLimit' || before === 'ScaleDownLimit' ? before : 'Undetermined';
}

function reasonAt(
  frame: Frame,
  count: number,
  trace: Trace | undefined,
  before: Reason | undefined,
): Reason {
  const { isActive, isLimited, hpa } = frame;
  if (frame.isStuck) return 'FailedGetScale';
  if (count === 0 && hpa.minReplicas > 0) return 'ScalingDisabled';
  if (isActive === false || (frame.levels.length === 0 && frame.failing.length > 0 && !isActive))
    return 'MetricFailed';
  const wanted = trace?.settlement?.recommended;
  // A metric without series may have asked for what the others did not.
  const isInDoubt = isPartial(frame) && (wanted ?? count) <= count;
  const ours = trace?.desired === count && !isInDoubt ? trace.reason : 'Undetermined';
  if (isLimited === undefined || isLimited === isLimit(ours)) return ours;
  return isLimited ? reportedLimit(frame, isInDoubt ? undefined : wanted, before) : 'Undetermined';
}

/** Names a scrape of a workload at rest by all that its metrics' proposals depend on. */
function restingKey(
  index: number,
  frame: Frame,
  count: number,
  { frames, interval, settings }: Surroundings,
): string | undefined {
  const { current, desired, levels, failing } = frame;
  if (current !== count || desired !== count || failing.length > 0) return undefined;
  for (let back = Math.ceil(measuredAfter(settings) / interval); back >= 0; back--)
    if (frames[index - back]?.ready !== count) return undefined;
  let key = String(count);
  for (const { value, isReported } of levels) {
    if (!isReported) return undefined;
    key += ` ${value}`;
  }
  return levels.length === frame.hpa.metrics.length ? key : undefined;
}

/** Most scrapes repeat the values of an earlier one, and so its proposals. */
function traceAt(
  index: number,
  frame: Frame,
  count: number,
  around: Surroundings,
): Trace | undefined {
  const key = restingKey(index, frame, count, around);
  if (key === undefined) return holdingTrial(index, frame, count, around)?.trace;
  const known = remembered(around.restingTraces, frame.hpa, () => new Map<string, Trace>());
  const earlier = known.get(key);
  // The metrics asked for the count that there is, so no memory is needed to explain it.
  if (earlier?.desired === count && earlier.settlement?.recommended === count) return earlier;
  const trace = earlier
    ? weighedToKeep(count, earlier.metrics, frame, around).trace
    : holdingTrial(index, frame, count, around)?.trace;
  if (trace) known.set(key, trace);
  return trace;
}

function dueAt(frame: Frame, count: number, { desired = count }: Trace): number | undefined {
  // A metric without series may have kept it up.
  return desired > count || (desired < count && !isPartial(frame)) ? desired : undefined;
}

export function holdAt(
  index: number,
  frame: Frame,
  count: number,
  before: Reason | undefined,
  around: Surroundings,
): Hold {
  const trace = traceAt(index, frame, count, around);
  const reason = reasonAt(frame, count, trace, before);
  return {
    reason,
    wanted: reason === 'ScalingDisabled' ? undefined : trace?.settlement?.recommended,
    leader: frame.levels.find(({ metric }) => metric === trace?.leader?.metric),
    rateLimit: reason === trace?.reason ? rateLimitIn(trace) : undefined,
    due: trace && reason === 'Undetermined' ? dueAt(frame, count, trace) : undefined,
  };
}
