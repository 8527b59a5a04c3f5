import type { Metric } from '../kube/metric.ts';
import { directionVerdict, roundedUp, toInt64, type MetricContext } from './arithmetic.ts';
import type { Rules } from './rules.ts';
import type { ListedPod, Proposal } from './trace.ts';

/** Whether this metric's sum and count stop at their maximum where older controllers overflow. */
function saturates({ type, targetType }: Metric, rules: Rules): boolean {
  if (targetType === 'Value') return rules.valueTargetSaturates;
  return type === 'External' ? rules.externalAverageSaturates : rules.everyCountSaturates;
}

export function totalOf(metric: Metric, values: bigint[], rules: Rules): bigint {
  return values.reduce(
    (total, value) => toInt64(total + toInt64(value), saturates(metric, rules)),
    0n,
  );
}

/** An average is taken over `status.replicas`, which surge and slow starts move away from spec. */
function proposeFromAverage(metric: Metric, usage: bigint, context: MetricContext): Proposal {
  const { replicas: current, statusReplicas } = context.scale;
  const [total, target] = [Number(usage), Number(metric.target)];
  const ratio = total / (target * statusReplicas);
  const level = statusReplicas > 0 ? BigInt(Math.ceil(total / statusReplicas)) : usage;
  const first = { usage, divisor: BigInt(statusReplicas), level, ratio };
  if (context.withinTolerance(ratio)) {
    const rule = { kind: 'tolerance' } as const;
    return { replicas: statusReplicas, verdict: 'WithinTolerance', first, rule };
  }
  const scaled = roundedUp(total / target, statusReplicas, saturates(metric, context.rules));
  const movingRatio = scaled.rule.overflowed ? ratio : scaled.replicas / current;
  const verdict = scaled.replicas === current ? 'Rounding' : directionVerdict(movingRatio);
  return { ...scaled, verdict, first };
}

function countOf(pods: ListedPod[]): number {
  return pods.reduce((total, { copies = 1 }) => total + copies, 0);
}

/** The count that an Object or External metric asks for; undefined if it needs pods and has none. */
export function proposeFromTotal(
  metric: Metric,
  usage: bigint,
  pods: ListedPod[],
  context: MetricContext,
): Proposal | undefined {
  if (metric.targetType === 'AverageValue') return proposeFromAverage(metric, usage, context);
  const { scale, rules } = context;
  const ratio = Number(usage) / Number(metric.target);
  const first = { usage, divisor: 1n, level: usage, ratio };
  if (scale.replicas === 0) {
    const scaled = roundedUp(ratio, 1, rules.everyCountSaturates);
    return { ...scaled, verdict: scaled.replicas > 0 ? 'AboveTarget' : 'Rounding', first };
  }
  if (context.withinTolerance(ratio)) {
    const rule = { kind: 'tolerance' } as const;
    return { replicas: scale.replicas, verdict: 'WithinTolerance', first, rule };
  }
  if (pods.length === 0) return undefined;
  const ready = countOf(
    pods.filter((pod) => pod.phase === 'Running' && pod.ready?.status === 'True'),
  );
  const scaled = roundedUp(ratio * ready, ready, saturates(metric, rules));
  const held = ratio > 1 && ready < countOf(pods) ? 'UnreadyPods' : 'Rounding';
  const verdict = scaled.replicas === scale.replicas ? held : directionVerdict(ratio);
  return { ...scaled, verdict, first };
}
