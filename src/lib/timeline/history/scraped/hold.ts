// Why the count was what it was at one scrape.
import { weigh } from '../../../decision/decide.ts';
import type { Reason, Trace } from '../../../decision/trace.ts';
import { leaderOf, policyOf } from '../trace-facts.ts';
import type { Moment } from '../past.ts';
import { isLimit } from './cause.ts';
import { isPartial, neighbours, type Frame } from './frames.ts';
import { proposalsOf } from './proposals.ts';
import type { Surroundings, Trial } from './trials.ts';
import { isSettled, viewsOf } from './views.ts';

export type Hold = Pick<Moment, 'reason' | 'wanted' | 'leader' | 'policy'>;

/** The sync that would keep `count`. An entry of the memory may be up to an interval younger than it seems. */
export function holdingTrial(
  index: number,
  frame: Frame,
  count: number,
  around: Surroundings,
): Trial | undefined {
  const { frames, interval, settings, recollection } = around;
  const { hpa, time: now } = frame;
  const witness = isSettled(frames, index)
    ? index
    : neighbours(frames, index, [1, 2]).find((other) => isSettled(frames, other));
  const [view] = viewsOf(frames, witness ?? index, settings);
  if (!view) return undefined;
  const metrics = proposalsOf(view, count, hpa, settings);
  const under = (later: number): Trial => {
    const history = recollection.historyAt(now, later);
    return {
      view,
      hpa,
      history,
      now,
      trace: weigh(metrics, { hpa, current: count, history, settings, now }),
    };
  };
  const trial = under(0);
  return trial.trace.desired === count ? trial : under(1.5 * interval);
}

/** By the ScalingLimited condition, which does not say which limit. */
function reportedLimit(
  { hpa, desired }: Frame,
  wanted: number | undefined,
  before: Reason | undefined,
): Reason {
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

export function holdAt(
  index: number,
  frame: Frame,
  count: number,
  before: Reason | undefined,
  around: Surroundings,
): Hold {
  const trace = holdingTrial(index, frame, count, around)?.trace;
  const reason = reasonAt(frame, count, trace, before);
  const leader = trace && leaderOf(trace);
  return {
    reason,
    wanted: reason === 'ScalingDisabled' ? undefined : trace?.settlement?.recommended,
    leader: frame.levels.find(({ metric }) => metric === leader?.metric),
    policy: reason === trace?.reason ? policyOf(trace) : undefined,
  };
}
