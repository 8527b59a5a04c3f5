import { activeRivals } from '../../decision/input.ts';
import { windowOf } from '../../decision/settings.ts';
import type { Leader, Settlement } from '../../decision/trace.ts';
import type { Finding } from '../../findings/finding.ts';
import { countWithoutForeignPods } from '../../findings/workload/selector-overlap.ts';
import { whyNoTarget } from '../../findings/workload/target-not-found.ts';
import { refText, scaledObjectName, versionedRefText } from '../../kube/hpa.ts';
import { metricLabel } from '../../kube/metric.ts';
import { ownerText } from '../../kube/pod.ts';
import { otherWriter, writerText } from '../../kube/writers.ts';
import type { Case, DecidedCase } from '../../memory/case.ts';
import { targetIsAbsent } from '../../snapshot/subject.ts';
import { isExact } from '../../util/bounds.ts';
import { unique } from '../../util/lists.ts';
import { formatDuration } from '../../util/time.ts';
import { capitalize, listOf, withoutPeriod } from '../../util/words.ts';
import type { Explanation, MetricAccount } from '../explanation.ts';
import { obstacleOf } from '../obstacle.ts';
import { whyFailed } from './metric-failure.ts';
import { holdStory, proposalCaveat, reading } from './metric-story.ts';
import { rateRule } from './rate-rule.ts';

function opening({ trace: { current, desired } }: Case): string {
  if (current === undefined || desired === undefined) return 'Not scaling';
  if (desired === current) return `Holding at ${current}`;
  return `Scaling ${desired > current ? 'up' : 'down'} from ${current} to ${desired}`;
}

function whoSetIt({ hpa, workload, trace }: Case): string {
  const writer = otherWriter(workload, hpa);
  return writer ? ` It was set to ${trace.current ?? 0} by ${writerText(writer)}.` : '';
}

function beforeMetrics(subject: DecidedCase): string {
  const { hpa, trace, targetGap, scale } = subject;
  const last = hpa.lastSync;
  const target = refText(hpa.target);
  const outOfRange = (side: string) =>
    `${target} is ${side}, so the controller goes straight there; metrics were not consulted.${whoSetIt(subject)}`;
  switch (trace.reason) {
    case 'FailedGetScale': {
      if (scale)
        return `the scale of ${target} has a malformed pod selector (${scale.selector}), so the controller cannot read it.`;
      if (!targetGap || !targetIsAbsent(targetGap)) {
        return `the controller cannot read the scale of ${target}: ${withoutPeriod(last?.ableToScale?.message ?? '')}.`;
      }
      const meant = targetGap.similar?.[0];
      return `${whyNoTarget(subject, targetGap)}.${meant ? ` Did you mean ${versionedRefText(meant)}?` : ''}`;
    }
    case 'ScalingDisabled': {
      const owner = scaledObjectName(hpa);
      return owner
        ? `KEDA keeps ${target} at zero and starts it again when a trigger of ScaledObject/${owner} is active. The HPA is idle until then.`
        : `${target} is scaled to zero, which switches the HPA off until something else raises the count.${whoSetIt(subject)}`;
    }
    case 'AboveMaxReplicas':
      return outOfRange(`above the maximum of ${hpa.maxReplicas}`);
    case 'BelowMinReplicas':
      return outOfRange(`below the minimum of ${hpa.minReplicas}`);
    case 'InvalidSelector':
      return `the scale of ${target} has no pod selector, so the controller cannot find its pods and evaluates no metric.`;
    default: {
      const names = activeRivals(subject, subject.settings).map((rival) => rival.hpa.name);
      return `${names.length > 0 ? `HPA ${listOf(names)}` : 'another HPA'} selects the same pods, and the controller scales on metrics only while one HPA does.`;
    }
  }
}

function failureStory(subject: DecidedCase): string {
  const { metrics, leader, settlement } = subject.trace;
  const failed = metrics.filter(({ failure }) => failure);
  const [first] = failed;
  if (!first) return '';
  const labels = listOf(unique(failed.map(({ metric }) => metricLabel(metric))));
  const cause = `the ${labels} ${failed.length > 1 ? 'metrics fail' : 'metric fails'} because ${whyFailed(first, subject)}.`;
  if (settlement) return `${capitalize(cause)} That blocks scale-down until it is fixed.`;
  if (!leader) return `${cause} With no working metric, the count cannot move.`;
  const wanted = Math.max(leader.proposal.replicas, subject.hpa.minReplicas);
  const rule = 'failed metric blocks scale-down only, not scale-up.';
  if (wanted >= (subject.trace.current ?? 0)) return `${cause} A ${rule}`;
  return `${cause} On ${metricLabel(leader.metric)} alone it would go down to ${wanted}, but a ${rule}`;
}

function windowRule(settlement: Settlement, subject: DecidedCase): string {
  const up = settlement.stabilizedBy === 'ScaleUpStabilized';
  const window = formatDuration(
    windowOf(subject.hpa, up ? 'scaleUp' : 'scaleDown', subject.settings),
  );
  if (subject.memory.isFirstSync) {
    return `a new HPA keeps the count it finds for one scale-${up ? 'up' : 'down'} window (${window})`;
  }
  return `the scale-${up ? 'up' : 'down'} window keeps the ${up ? 'lowest' : 'highest'} recommendation of the last ${window}`;
}

function restsAtMinimum({ hpa, trace: { current, desired, leader, settlement } }: Case): boolean {
  if (!leader || !settlement || current !== hpa.minReplicas || desired !== current) return false;
  return settlement.recommended < hpa.minReplicas && leader.proposal.first.ratio <= 1;
}

function afterMetrics(leader: Leader, settlement: Settlement, subject: DecidedCase): string {
  const { hpa, trace } = subject;
  const { recommended, stabilized, rateLimit, stabilizedBy, limitedBy } = settlement;
  const about = leader.proposal.rule.kind === 'reported' ? 'about ' : '';
  const wants = `${reading(leader)} and wants ${about}${recommended}`;
  const window = stabilizedBy && windowRule(settlement, subject);
  if (restsAtMinimum(subject)) {
    return `${reading(leader)}, which needs no more than the minimum of ${hpa.minReplicas}.`;
  }
  if (!limitedBy || trace.reason === stabilizedBy) return `${wants}, but ${window ?? ''}.`;
  let limit =
    limitedBy === 'TooManyReplicas'
      ? `the maximum is ${hpa.maxReplicas}`
      : `the minimum is ${hpa.minReplicas}`;
  if (rateLimit && limitedBy.endsWith('Limit'))
    limit = rateRule(rateLimit, subject, limitedBy === 'ScaleUpLimit' ? 'up' : 'down');
  // A window is beside the point when the metric alone already runs into the limit.
  const limitedAnyway = (recommended - settlement.desired) * (stabilized - settlement.desired) > 0;
  const isSeen = subject.memory.recommendations.some(
    ({ amount }) => isExact(amount) && amount.least === stabilized,
  );
  return window && !limitedAnyway
    ? `${wants}; ${window}${isSeen ? ` (${stabilized})` : ''}, and ${limit}.`
    : `${wants}, but ${limit}.`;
}

function foreignStory(subject: DecidedCase): string {
  const { foreignPods, trace } = subject;
  const without =
    foreignPods.length > 0 && trace.metrics.length > 0
      ? countWithoutForeignPods(subject)
      : undefined;
  if (without === undefined || without === trace.desired || trace.settlement?.stabilizedBy)
    return '';
  const owners = listOf(unique(foreignPods.map((pod) => ownerText(subject.ownerOf(pod)))));
  const one = foreignPods.length === 1;
  return `${foreignPods.length} of the selected pods ${one ? 'belongs' : 'belong'} to ${owners}; without ${one ? 'it' : 'them'} the answer is ${without}.`;
}

function cause(subject: DecidedCase, accounts: MetricAccount[], reassures: boolean): string[] {
  const { metrics, leader, settlement, reason } = subject.trace;
  if (metrics.length === 0) return [beforeMetrics(subject)];
  const account = accounts.find(({ decides }) => decides);
  if (!leader || !settlement || !account) return [failureStory(subject)];
  const caveat = capitalize(proposalCaveat(leader, subject));
  const others = metrics.filter((result) => result !== leader && result.proposal);
  const decides =
    others.some(({ proposal }) => proposal?.replicas !== leader.proposal.replicas) &&
    settlement.recommended >= subject.hpa.minReplicas
      ? `Of the ${metrics.length} metrics, ${metricLabel(leader.metric)} decides: it asks for the most.`
      : '';
  let main = [holdStory(leader, subject, account)];
  if (settlement.limitedBy ?? settlement.stabilizedBy)
    main = [
      afterMetrics(leader, settlement, subject),
      reassures && restsAtMinimum(subject) ? 'Resting at the minimum is normal.' : '',
      caveat,
    ];
  else if (reason === 'AboveTarget' || reason === 'BelowTarget')
    main = [`${reading(leader)}.`, caveat];
  return [...main, decides, failureStory(subject)];
}

/** The answer, for someone woken at 3 a.m.: what happens, and the whole cause. */
export function summarize(
  subject: DecidedCase,
  accounts: MetricAccount[],
  findings: Finding[],
): Explanation['summaryParts'] {
  const errors = findings.filter(({ severity }) => severity === 'error');
  const errorMessage = (code: Finding['code']) =>
    errors.find((finding) => finding.code === code)?.message;
  const sentences = [...cause(subject, accounts, errors.length === 0), foreignStory(subject)];
  const parts = (lead: string, ...rest: (string | undefined)[]) => ({
    lead: `${lead}:`,
    rest: rest.filter(Boolean).join(' '),
  });
  const { current, desired } = subject.trace;
  const obstacle = obstacleOf(subject);
  if (obstacle && current !== undefined) {
    const should =
      desired === current ? 'no change is due' : `it should go to ${desired ?? current}`;
    return parts(
      `Stuck at ${current}`,
      `${should}, but ${obstacle.story} From what can be read here,`,
      ...sentences,
    );
  }
  const [fight, quota] = [errorMessage('ReplicasOverwritten'), errorMessage('QuotaBlocksScaling')];
  // In a fight the next sync is not what the user is asking about, so the fight comes first.
  return fight
    ? parts(`${opening(subject)}, in a fight`, `${fight} For now,`, ...sentences, quota)
    : parts(opening(subject), ...sentences, quota);
}
