import type { LastSync } from '../kube/last-sync.ts';
import { isPerPod, reportedValue } from '../kube/metric.ts';
import { conditionOf } from '../kube/objects/fields.ts';
import type { Case } from '../memory/case.ts';
import { levelText, movedInputs } from '../memory/moved-inputs.ts';
import { targetIsAbsent } from '../snapshot/subject.ts';
import { timeOf } from '../util/time.ts';
import { listOf, withoutPeriod } from '../util/words.ts';
import type { Agreement } from './explanation.ts';
import { usageAt } from './thresholds.ts';

/** A change so recent that the controller may not have synced since. */
function recentChange({ hpa, pods, workload, settings, now }: Case): string | undefined {
  const isRecent = (time: string | undefined) =>
    now - (timeOf(time) ?? -Infinity) <= 2 * settings.syncPeriod;
  const edited = (entries = hpa.object.metadata.managedFields) =>
    entries?.some(
      ({ subresource, fieldsV1, time }) =>
        subresource !== 'status' && fieldsV1?.['f:spec'] && isRecent(time),
    );
  if (edited()) return 'the HPA was edited';
  if (isRecent(workload?.metadata.creationTimestamp)) return 'the target was created';
  const changed = pods.find(
    (pod) =>
      isRecent(pod.metadata.creationTimestamp) ||
      isRecent(conditionOf(pod, 'Ready')?.lastTransitionTime),
  );
  return changed && `pod ${changed.metadata.name} changed`;
}

function sameOutcome({ trace }: Case, last: LastSync): boolean {
  const written = {
    AbleToScale: last.ableToScale,
    ScalingActive: last.scalingActive,
    ScalingLimited: last.scalingLimited,
  };
  const sameReasons = (Object.keys(trace.conditions) as (keyof typeof written)[]).every(
    (type) => !last.ableToScale || written[type]?.reason === trace.conditions[type],
  );
  // A sync that stops early leaves the old desired count in place.
  const setsDesired = trace.settlement !== undefined || trace.desired !== trace.current;
  return sameReasons && (!setsDesired || trace.desired === last.desiredReplicas);
}

/** Live metrics nearly always move, so the last sync is redone from the values that it reported. */
function heldAgainstOurRules({ hpa, trace }: Case, last: LastSync): boolean {
  const plainHold =
    last.recommended &&
    last.ableToScale?.reason === 'ReadyForNewScale' &&
    last.scalingLimited?.status === 'False';
  if (!plainHold || !trace.settlement || trace.current !== last.currentReplicas) return false;
  const proposals = trace.metrics.map((result) => {
    const level = reportedValue(result.metric, hpa.object.status?.currentMetrics)?.value;
    const { metric, proposal, proposeAt } = result;
    // With stand-in values in play, the pods that had them then are not known.
    if (level === undefined || !proposal || proposal.padded || !isPerPod(metric)) return NaN;
    return proposeAt?.(usageAt(metric, level, proposal.first.divisor))?.replicas ?? NaN;
  });
  const redone = Math.max(...proposals);
  return redone !== last.currentReplicas && redone === trace.settlement.recommended;
}

function likelyCause({ trace, settings }: Case, last: LastSync): string {
  const failing = last.failure;
  if (failing)
    return `it reports ${failing.reason ?? 'a failure'}: ${withoutPeriod(failing.message ?? '')}`;
  if (settings.approximation) return 'its rules differ from the ones used here';
  const proposal = trace.leader?.proposal;
  const unseen = (flag: keyof typeof settings.sources) =>
    settings.sources[flag] === 'default' && !settings.controllerVisible;
  if (
    last.ableToScale?.reason === 'ScaleDownStabilized' ||
    (last.rescaled && trace.settlement?.stabilizedBy)
  ) {
    return 'its scale-down window is not the one used here (set --downscale-stabilization)';
  }
  if (
    proposal &&
    Math.abs((proposal.padded ?? proposal.first).ratio - 1) < 1 &&
    unseen('tolerance')
  ) {
    return 'it runs with another tolerance (set --tolerance), or has stopped syncing';
  }
  if (proposal?.padded && unseen('cpuInitializationPeriod')) {
    return 'it judges readiness by other periods (set --cpu-initialization-period or --initial-readiness-delay)';
  }
  return 'it has not synced since the pods or the spec changed, or runs with other flags';
}

/** Checks the predicted sync against the last one, which the status reports. */
export function agreementOf(subject: Case): Agreement {
  const { hpa, trace } = subject;
  const last = hpa.lastSync;
  if (!last) return { state: 'NoStatus', message: 'has written no status for this HPA yet' };
  const failing = last.failure;
  const outcome = failing?.reason ?? `desired ${last.desiredReplicas ?? 'nothing'}`;
  if (
    trace.reason === 'Undetermined' ||
    trace.leader?.proposal.rule.kind === 'reported' ||
    (subject.targetGap && !targetIsAbsent(subject.targetGap))
  ) {
    return {
      state: 'NotChecked',
      message: `last gave ${outcome}; not checked, since this answer rests on that status`,
    };
  }
  const moved = movedInputs(hpa, trace, last);
  if (moved.length > 0 && !recentChange(subject) && heldAgainstOurRules(subject, last)) {
    return {
      state: 'Differs',
      message: `differs: ${outcome} from ${listOf(moved)}, which our rules would move on; likely cause: ${likelyCause(subject, last)}`,
    };
  }
  if (moved.length > 0) {
    const same = !failing && last.desiredReplicas === trace.desired ? ', the same count' : '';
    return { state: 'InputsChanged', message: `last saw ${listOf(moved)}: ${outcome}${same}` };
  }
  if (sameOutcome(subject, last)) {
    const levels = trace.settlement
      ? trace.metrics.flatMap((result) =>
          result.proposal ? levelText(result, result.proposal.first.level) : [],
        )
      : [];
    return { state: 'Agrees', message: `agrees: ${[outcome, ...levels].join(', ')}` };
  }
  const change = failing?.reason === 'FailedUpdateScale' ? undefined : recentChange(subject);
  if (change)
    return { state: 'InputsChanged', message: `last gave ${outcome}, but ${change} moments ago` };
  const wasLimited = last.scalingLimited?.reason?.endsWith('Limit') && !last.rescaled;
  if (!failing && wasLimited && trace.desired !== trace.current) {
    return {
      state: 'InputsChanged',
      message: `last gave ${outcome}, but the rate limit's period has since ended`,
    };
  }
  return {
    state: 'Differs',
    message: `differs: ${outcome} from the same values; likely cause: ${likelyCause(subject, last)}`,
  };
}
