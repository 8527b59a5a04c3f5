import type { Reason } from '../../decision/trace.ts';
import { refText, scaledObjectName } from '../../kube/hpa.ts';
import { formatLevel } from '../../kube/metric.ts';
import type { Case } from '../../memory/case.ts';
import { count } from '../../util/words.ts';
import { obstacleOf } from '../obstacle.ts';
import { whyFailed } from './metric-failure.ts';

/** The cause in a few words, to stand beside the reason code in a list. */
export function headlineOf(subject: Case): string {
  const { hpa, trace } = subject;
  const { leader, settlement, reason } = trace;
  const failed = trace.metrics.find(({ failure }) => failure);
  const obstacle = obstacleOf(subject);
  if (obstacle) return obstacle.headline;
  if (leader && settlement) {
    const { metric, proposal, tally } = leader;
    const level = `${metric.name} ${formatLevel(metric, proposal.first.level)}/${formatLevel(metric, metric.target)}`;
    const details = [
      reason === 'UnreadyPods' && tally && `${tally.unready.pods} not ready`,
      reason === 'MissingMetrics' && tally && `${count(tally.missing.pods, 'pod')} unmeasured`,
      reason === 'TooFewReplicas' && trace.desired === trace.current
        ? 'at min'
        : settlement.recommended !== settlement.desired && `wants ${settlement.recommended}`,
      failed && `${failed.metric.name} fails`,
    ];
    return [level, ...details].filter(Boolean).join(', ');
  }
  if (
    failed &&
    (failed.failure?.cause === 'MissingRequest' ||
      failed.failure?.detail?.includes('missing request'))
  )
    return `a pod has no ${failed.metric.name} request`;
  if (failed?.failure?.detail !== undefined) return `no value for ${failed.metric.name}`;
  if (failed) return `${failed.metric.name}: ${whyFailed(failed, subject)}`;
  const phrases: Partial<Record<Reason, string>> = {
    FailedGetScale: subject.scale ? 'malformed pod selector' : `no ${refText(hpa.target)}`,
    ScalingDisabled: scaledObjectName(hpa) ? 'KEDA keeps it at zero' : 'scaled to zero, HPA off',
    AboveMaxReplicas: `above max ${hpa.maxReplicas}`,
    BelowMinReplicas: `below min ${hpa.minReplicas}`,
    InvalidSelector: 'no usable pod selector',
    AmbiguousSelector: `shares pods with ${subject.rivals[0]?.hpa.name ?? 'another HPA'}`,
  };
  return phrases[reason] ?? 'too little input';
}
