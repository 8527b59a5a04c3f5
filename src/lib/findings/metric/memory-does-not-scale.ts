import type { MetricResult } from '../../decision/trace.ts';
import { refText } from '../../kube/hpa.ts';
import { formatLevel, isMemory } from '../../kube/metric.ts';
import { formatAmount } from '../../kube/quantity.ts';
import type { Case } from '../../memory/case.ts';
import { LIMIT } from '../alarm-levels.ts';
import { toldAs, type Draft, type Rule } from '../finding.ts';
import { fix, type FixPart } from '../fix.ts';
import { changeWorkload } from '../owner/aim.ts';
import { otherLoad, type OtherLoad } from './other-load.ts';
import { changeMetrics, replacing, resourceMetricSpec, utilization } from './other-metrics.ts';
import { isOverTarget, keepsCountUp } from './state.ts';

function remedy(subject: Case, result: MetricResult, load: OtherLoad | undefined): FixPart[] {
  const { metric, proposal, tally } = result;
  const hasOthers = !subject.hpa.metrics.every(isMemory);
  const onCpu = resourceMetricSpec('cpu', utilization(100 * LIMIT.suggestedUse), metric.container);
  let change: FixPart[] = [
    'Scale on what follows the load, such as cpu or requests, and not on memory.',
  ];
  if (hasOthers)
    change = changeMetrics(subject, 'Drop the memory metric', replacing(subject, metric));
  else if (load?.hasCpuRequests)
    change = changeMetrics(
      subject,
      'Scale on cpu instead of memory',
      replacing(subject, metric, onCpu),
    );
  if (metric.targetType !== 'Utilization')
    return [...change, 'Or set its target to twice what an idle pod uses.'];
  // Two pods become one only at half the target.
  const usage = tally && proposal && proposal.first.usage / BigInt(tally.ready);
  const size = usage
    ? ` (${formatAmount((usage * 200n) / metric.target, 'bytes', 'up')} a pod)`
    : '';
  return [
    ...change,
    `Or raise the memory request until an idle pod reads half the target${size}.`,
    ...changeWorkload(subject),
  ];
}

function inspect(subject: Case, result: MetricResult): Draft[] {
  const { hpa, trace } = subject;
  const { metric, proposal } = result;
  if (!proposal || result !== trace.leader || !keepsCountUp(subject, result)) return [];
  const isOver = isOverTarget(subject, proposal.first.ratio);
  // Under its target, it asks for more only because a rollout adds pods.
  if (!isOver && proposal.replicas > (trace.current ?? 0)) return [];
  const load = otherLoad(subject, result);
  if (load && !load.isLight) return [];
  // Of the past, no guess is made without a sign of the load, or against what came of more pods.
  if (subject.rebuilt && (!load || subject.rebuilt.sharesMemory)) return [];

  const level = formatLevel(metric, proposal.first.level);
  const effect = isOver ? 'more pods will not bring it down' : 'the count does not come down';
  const sentence = load
    ? `memory is at ${level} with ${load.text}, so that is probably its resting level. Each pod uses that much however many there are, so ${effect}.`
    : `memory decides the count, and most programs keep their memory when load falls or pods are added. If this one does, ${effect}.`;
  return [
    {
      code: 'MemoryDoesNotScale',
      severity: isOver && load ? 'warning' : 'info',
      actor: refText(hpa.target),
      ...toldAs({
        sentence,
        headline: load ? 'resting memory keeps the count up' : 'memory keeps the count up',
        morePodsWontHelp: true,
      }),
      evidence: [
        `memory ${level} against a target of ${formatLevel(metric, metric.target)}; ${load?.text ?? 'no other sign of the load was read'}`,
      ],
      fix: fix(...remedy(subject, result, load)),
    },
  ];
}

export const memoryDoesNotScale: Rule = (subject) =>
  subject.trace.metrics.flatMap((result) =>
    isMemory(result.metric) ? inspect(subject, result) : [],
  );
