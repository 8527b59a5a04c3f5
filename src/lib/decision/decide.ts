import type { Hpa } from '../kube/hpa.ts';
import { isPerPod } from '../kube/metric.ts';
import { conditionOf } from '../kube/objects/fields.ts';
import { toleranceTest } from './arithmetic.ts';
import { evaluateMetric } from './evaluate-metric.ts';
import { withRecommendation, withRescale, type History } from './history.ts';
import type { Rules } from './rules.ts';
import type { Settings } from './settings.ts';
import { settle, type SyncContext } from './settle.ts';
import type {
  ConditionReasons,
  DecisionInput,
  Leader,
  LimitReason,
  MetricResult,
  Reason,
  Settlement,
  Trace,
} from './trace.ts';

/** Whether an HPA whose target is at zero looks at its metrics at all. */
export function wakesFromZero(hpa: Hpa, rules: Rules): boolean {
  if (!rules.zeroNeedsCondition) return hpa.minReplicas === 0;
  const parkedItself = conditionOf(hpa.object, 'ScaledToZero')?.status === 'True';
  // With its minimum since raised, it looks at any metric, even one that cannot work without pods.
  const hasReason = hpa.minReplicas > 0 || !hpa.metrics.every(isPerPod);
  return rules.scalesFromZero && parkedItself && hasReason;
}

export function largestProposal(metrics: MetricResult[]): Leader | undefined {
  let leader: Leader | undefined;
  for (const result of metrics) {
    if (result.proposal && (!leader || result.proposal.replicas > leader.proposal.replicas)) {
      leader = result as Leader;
    }
  }
  return leader;
}

/** A sync that ends before the windows and limits. */
function early(
  reason: Reason,
  current: number,
  desired: number,
  conditions: ConditionReasons = {},
): Trace {
  const AbleToScale = desired === current ? 'SucceededGetScale' : 'SucceededRescale';
  return { reason, current, desired, conditions: { AbleToScale, ...conditions }, metrics: [] };
}

/** One sync of the HPA controller, as a pure function. */
export function decide(
  input: DecisionInput,
  settings: Settings,
  history: History,
  now: number,
): Trace {
  const { hpa, scale, pods, readings } = input;
  const { rules } = settings;
  // The controller's client refuses a whole scale whose selector does not parse.
  if (!scale || (input.selector === 'invalid' && scale.selector !== '')) {
    return { reason: 'FailedGetScale', conditions: { AbleToScale: 'FailedGetScale' }, metrics: [] };
  }
  const current = scale.replicas;
  const inactive = (reason: Reason): Trace =>
    early(reason, current, current, { ScalingActive: reason });

  if (current === 0 && !wakesFromZero(hpa, rules)) return inactive('ScalingDisabled');
  if (current > hpa.maxReplicas) return early('AboveMaxReplicas', current, hpa.maxReplicas);
  if (current > 0 && current < hpa.minReplicas)
    return early('BelowMinReplicas', current, hpa.minReplicas);
  if (input.selector === 'invalid') return inactive('InvalidSelector');
  if (input.selector === 'shared' && rules.refusesSharedPods) return inactive('AmbiguousSelector');

  const context = { scale, rules, withinTolerance: toleranceTest(hpa, settings) };
  const metrics = hpa.metrics.map((metric, index) => {
    const reading = readings[index] ?? { kind: 'failed', failure: { cause: 'NoSamples' } };
    return evaluateMetric(metric, reading, pods, context, settings, now);
  });
  return weigh(metrics, { hpa, current, history, settings, now });
}

/** The rest of a sync, once each metric has a proposal or has failed. */
export function weigh(metrics: MetricResult[], sync: SyncContext): Trace {
  const { current } = sync;
  const leader = largestProposal(metrics);
  const failed = metrics.find(({ failure }) => failure);
  if (!leader || (failed && leader.proposal.replicas < current)) {
    const ScalingActive = `FailedGet${failed?.metric.type ?? ''}Metric`;
    return { ...early('MetricFailed', current, current, { ScalingActive }), metrics, leader };
  }
  return conclude({ metrics, leader }, sync);
}

/** With `behavior`, a count that rises from zero meets the minimum only after the condition is written. */
function reportedLimit(
  { limitedBy, stabilized, rateLimited }: Settlement,
  { hpa, current }: SyncContext,
): LimitReason | undefined {
  if (limitedBy !== 'TooFewReplicas' || !hpa.behavior || current > 0) return limitedBy;
  return rateLimited < stabilized ? 'ScaleUpLimit' : undefined;
}

/** The rest of a sync whose metrics gave a recommendation. Only this part depends on history. */
export function conclude(
  { metrics, leader }: Pick<Trace, 'metrics'> & { leader: Leader },
  sync: SyncContext,
): Trace {
  const { current } = sync;
  const settlement = settle(Math.max(0, leader.proposal.replicas), sync);
  const { desired, stabilizedBy, limitedBy } = settlement;
  // At the maximum with the load gone, it is the window that keeps the count from falling.
  const heldByWindow =
    settlement.recommended < current && desired === current ? stabilizedBy : undefined;
  return {
    reason:
      (limitedBy === 'TooManyReplicas' ? heldByWindow : undefined) ??
      limitedBy ??
      stabilizedBy ??
      leader.proposal.verdict,
    current,
    desired,
    conditions: {
      AbleToScale: desired === current ? (stabilizedBy ?? 'ReadyForNewScale') : 'SucceededRescale',
      ScalingActive: 'ValidMetricFound',
      ScalingLimited: reportedLimit(settlement, sync) ?? 'DesiredWithinRange',
    },
    metrics,
    leader,
    settlement,
  };
}

/** What the controller remembers after the sync that `trace` describes. */
export function remember(
  history: History,
  { current = 0, desired = 0, settlement }: Trace,
  hpa: Hpa,
  settings: Settings,
  now: number,
): History {
  const recorded = settlement
    ? withRecommendation(history, { at: now, replicas: settlement.recommended }, hpa, settings)
    : history;
  return withRescale(recorded, desired - current, now, hpa);
}
