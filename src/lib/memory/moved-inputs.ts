import type { MetricResult, Trace } from '../decision/trace.ts';
import type { Hpa } from '../kube/hpa.ts';
import type { LastSync } from '../kube/last-sync.ts';
import { formatLevel, metricLabel, reportedValue } from '../kube/metric.ts';

/** The inputs that the status shows to have been different at the last sync. */
export function movedInputs(hpa: Hpa, trace: Trace, last: LastSync): string[] {
  const moved: string[] = [];
  if (
    trace.current !== undefined &&
    trace.current !== last.currentReplicas &&
    last.desiredReplicas !== undefined
  ) {
    moved.push(`${last.currentReplicas} replicas`);
  }
  for (const result of last.recommended ? trace.metrics : []) {
    const then = reportedValue(result.metric, hpa.object.status?.currentMetrics)?.value;
    const first = result.proposal?.first;
    if (then === first?.level || first?.divisor === 0n) continue;
    moved.push(
      then === undefined ? `no ${metricLabel(result.metric)} value` : levelText(result, then),
    );
  }
  return moved;
}

export function levelText({ metric }: MetricResult, level: bigint): string {
  return `${metricLabel(metric)} ${formatLevel(metric, level)}`;
}
