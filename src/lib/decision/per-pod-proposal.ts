import type { Metric } from '../kube/metric.ts';
import { directionVerdict, roundedUp, toInt64, type MetricContext } from './arithmetic.ts';
import type { PodTally, Proposal, Ratio, Verdict } from './trace.ts';

/** The level is truncated to a whole percent or milli-unit before it meets the target. */
function ratioOf(metric: Metric, usage: bigint, requests: bigint, samples: number): Ratio {
  const isShare = metric.targetType === 'Utilization';
  const divisor = isShare ? requests : BigInt(samples);
  const level = isShare
    ? BigInt.asIntN(32, toInt64(usage * 100n) / divisor)
    : toInt64(usage) / divisor;
  return { usage, divisor, level, ratio: Number(level) / Number(metric.target) };
}

/** Pods without a usable sample get the value that argues against the change. */
function padding(metric: Metric, tally: PodTally, first: Ratio, { rules }: MetricContext) {
  const { ratio } = first;
  const padsAtOne = metric.targetType !== 'Utilization' && !rules.noPaddingAtRatioOne;
  let missing: 'zero' | 'assumed' | 'none' = 'none';
  if (tally.missing.pods > 0 && ratio < 1) missing = 'assumed';
  else if (tally.missing.pods > 0 && (ratio > 1 || padsAtOne)) missing = 'zero';
  const unready = tally.unready.pods > 0 && ratio > 1;
  const added = [
    ...(unready ? [tally.unready] : []),
    ...(missing === 'none' ? [] : [tally.missing]),
  ];
  const samples = added.reduce((total, { pods }) => total + pods, tally.ready + tally.strays);
  const requests = added.reduce((total, group) => total + group.requests, tally.requests);
  const usage = first.usage + (missing === 'assumed' ? tally.missing.assumedUsage : 0n);
  return { samples, padded: { unready, missing, ...ratioOf(metric, usage, requests, samples) } };
}

/** The count that a Resource, ContainerResource or Pods metric asks for, if the tallied pods use that much. */
export function proposeFromPods(
  metric: Metric,
  usage: bigint,
  tally: PodTally,
  context: MetricContext,
): Proposal {
  const { scale, rules, withinTolerance } = context;
  const current = scale.replicas;
  const first = ratioOf(metric, usage, tally.requests, tally.ready + tally.strays);
  const scaledBy = (ratio: number, pods: number) =>
    roundedUp(ratio * pods, pods, rules.everyCountSaturates);

  if (tally.missing.pods === 0 && (tally.unready.pods === 0 || first.ratio <= 1)) {
    if (withinTolerance(first.ratio)) {
      return { replicas: current, verdict: 'WithinTolerance', first, rule: { kind: 'tolerance' } };
    }
    const { replicas, rule } = scaledBy(first.ratio, tally.ready);
    const verdict = replicas === current ? 'Rounding' : directionVerdict(first.ratio);
    return { replicas, verdict, first, rule };
  }

  const { samples, padded } = padding(metric, tally, first, context);
  const mostlyUnready = padded.unready && tally.unready.pods >= tally.missing.pods;
  const blame = mostlyUnready ? 'UnreadyPods' : 'MissingMetrics';
  const verdict: Verdict = withinTolerance(first.ratio) ? 'WithinTolerance' : blame;
  const hold = (rule: Proposal['rule']) => ({ replicas: current, verdict, first, padded, rule });

  if (withinTolerance(padded.ratio)) return hold({ kind: 'tolerance' });
  if ((first.ratio - 1) * (padded.ratio - 1) < 0) return hold({ kind: 'crossedTarget' });
  const { replicas, rule } = scaledBy(padded.ratio, samples);
  if ((padded.ratio - 1) * (replicas - current) < 0)
    return hold({ ...rule, kind: 'wrongDirection' });
  if (replicas === current) return hold(rule);
  return { replicas, verdict: directionVerdict(padded.ratio), first, padded, rule };
}
