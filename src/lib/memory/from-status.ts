import { toleranceTest } from '../decision/arithmetic.ts';
import { decisionInput, metricGap } from '../decision/input.ts';
import type { Settings } from '../decision/settings.ts';
import type { DecisionInput, Reading, Verdict } from '../decision/trace.ts';
import type { Hpa } from '../kube/hpa.ts';
import { countAfter, type LastSync } from '../kube/last-sync.ts';
import { isPerPod, reportedValue, type Metric } from '../kube/metric.ts';
import { isManifest } from '../kube/target.ts';
import type { Gap } from '../snapshot/gap.ts';
import { targetIsAbsent, type Subject } from '../snapshot/subject.ts';

type Reported = Extract<Reading, { kind: 'reported' }>;

/** The decision's input, with the status standing in for what we could not read. */
export interface BestInput {
  /** Undefined when not even the status says enough. */
  input?: DecisionInput;
  /** What we lack and the controller, as far as we know, has. */
  gaps: Gap[];
}

/** The bounds that the last sync's conditions put on its largest proposal. */
export function lastProposalBounds(hpa: Hpa, last: LastSync): [number, number] {
  const desired = last.desiredReplicas ?? last.currentReplicas;
  // A failed metric stops a sync only when the others ask for fewer.
  if (!last.recommended) return [0, last.currentReplicas - 1];
  const held = last.ableToScale?.reason;
  const limited = last.limitedBy;
  const cutDown = limited === 'TooManyReplicas' || limited === 'ScaleUpLimit';
  if (held === 'ScaleDownStabilized') return [0, cutDown && !hpa.behavior ? Infinity : desired - 1];
  if (held === 'ScaleUpStabilized' || cutDown) return [desired + 1, Infinity];
  if (limited) return [0, desired - 1];
  // A rescale hides whether a window was involved, but a window only ever shortens a step.
  if (last.rescaled)
    return desired > last.currentReplicas
      ? [hpa.behavior ? desired : 0, hpa.behavior ? Infinity : desired]
      : [0, desired];
  return [desired, desired];
}

/**
 * Each metric's last proposal, estimated from its reported value and held to what the conditions
 * prove. The documented formula alone is wrong whenever pods were unready or missing.
 */
function reportedReadings(
  { hpa, pods: selected }: Pick<Subject, 'hpa' | 'pods'>,
  last: LastSync,
  settings: Settings,
): (Reported | undefined)[] {
  const withinTolerance = toleranceTest(hpa, settings);
  const [least, most] = lastProposalBounds(hpa, last);
  const pods = last.currentReplicas;
  const estimates = hpa.metrics.map((metric) => {
    const level = reportedValue(metric, hpa.object.status?.currentMetrics)?.value;
    if (level === undefined) return undefined;
    const ratio = Number(level) / Number(metric.target);
    const countsPods = isPerPod(metric) || metric.targetType === 'Value';
    const multiplier = countsPods && selected.length > 0 ? Math.min(pods, selected.length) : pods;
    const formula = withinTolerance(ratio) ? pods : Math.ceil(ratio * Math.max(multiplier, 1));
    return { level, ratio, formula, countsPods };
  });
  const largest = Math.max(...estimates.map((estimate) => estimate?.formula ?? 0));
  const current = countAfter(last);
  return estimates.map((estimate) => {
    if (!estimate) return undefined;
    const { level, ratio, formula, countsPods } = estimate;
    const replicas = Math.max(
      0,
      Math.min(most, formula === largest ? Math.max(least, formula) : formula),
    );
    let verdict: Verdict = replicas > current ? 'AboveTarget' : 'BelowTarget';
    if (replicas === current) {
      if (withinTolerance(ratio)) verdict = 'WithinTolerance';
      else if (formula === current || last.rescaled || !countsPods) verdict = 'Rounding';
      else verdict = ratio > 1 ? 'UnreadyPods' : 'MissingMetrics';
    }
    return { kind: 'reported', level, replicas, verdict };
  });
}

export function estimatedProposal(
  subject: Pick<Subject, 'hpa' | 'pods'>,
  last: LastSync,
  settings: Settings,
): number {
  return Math.max(
    ...reportedReadings(subject, last, settings).map((reading) => reading?.replicas ?? 0),
  );
}

/** After a failed sync, the status still holds the values of the metrics that worked. */
function usableReports(
  subject: Subject,
  last: LastSync,
  settings: Settings,
): (Reported | undefined)[] {
  const failedType = /^FailedGet(\w+)Metric$/.exec(last.scalingActive?.reason ?? '')?.[1];
  if (!last.recommended && !failedType) return [];
  const reports = reportedReadings(subject, last, settings);
  const isBlamed = (index: number) => subject.hpa.metrics[index]?.type === failedType;
  // Before 1.29 the failed metric's stale value stays, so it has to be told by its type.
  const marked = reports.some((report, index) => !report && isBlamed(index));
  return reports.map((report, index) => (isBlamed(index) && !marked ? undefined : report));
}

/** The gap that keeps us from computing a metric that the controller may well be computing. */
function ourGap(subject: Subject, metric: Metric, controllerHasValue: boolean): Gap | undefined {
  const needsPods = isPerPod(metric) || metric.targetType === 'Value';
  if (subject.targetGap) return subject.targetGap;
  if (needsPods && subject.podsGap) return subject.podsGap;
  const gap = metricGap(subject, metric);
  if (gap?.cause === 'Forbidden' || gap?.cause === 'NotInFiles') return gap;
  const outage = gap?.cause === 'Failed' || gap?.cause === 'TimedOut';
  return outage && controllerHasValue ? gap : undefined;
}

export function bestInput(subject: Subject, settings: Settings): BestInput {
  const { hpa, targetGap, workload } = subject;
  const input = decisionInput(subject, settings);
  if (targetIsAbsent(targetGap)) return { input, gaps: [] };
  const last = hpa.lastSync;
  const lacksSomething = hpa.metrics.some((metric) => ourGap(subject, metric, true));
  const reported = last && lacksSomething ? usableReports(subject, last, settings) : [];
  const gapsByMetric = hpa.metrics.map((metric, i) =>
    ourGap(subject, metric, reported[i] !== undefined),
  );
  const gaps = gapsByMetric.filter((gap) => gap !== undefined);
  // The manifest of a workload says nothing about how many replicas it has now.
  const countUnknown = targetGap !== undefined || (workload !== undefined && isManifest(workload));
  if (gaps.length === 0 && !countUnknown) return { input, gaps };
  if (!last) return { input: countUnknown ? undefined : input, gaps };

  const failing = last.scalingActive?.status === 'False' ? last.scalingActive : undefined;
  const readings = input.readings.map((reading, index): Reading => {
    if (!gapsByMetric[index]) return reading;
    const detail = failing?.message ?? 'the status holds no value for it';
    return reported[index] ?? { kind: 'failed', failure: { cause: 'Reported', detail } };
  });
  const replicas = countAfter(last);
  const statusScale = { replicas, statusReplicas: replicas, selector: input.scale?.selector ?? '' };
  const noScale = last.ableToScale?.reason === 'FailedGetScale';
  let { selector } = input;
  if (targetGap) selector = failing?.reason === 'InvalidSelector' ? 'invalid' : 'valid';
  if ((targetGap ?? subject.podsGap) && failing?.reason === 'AmbiguousSelector')
    selector = 'shared';
  const scale = countUnknown ? (noScale ? undefined : statusScale) : input.scale;
  return { input: { ...input, scale, selector, readings }, gaps };
}
