import { decisionInput, metricGap } from '../decision/input.ts';
import type { Settings } from '../decision/settings.ts';
import type { DecisionInput, Reading } from '../decision/trace.ts';
import { countAfter, type LastSync } from '../kube/last-sync.ts';
import type { Metric } from '../kube/metric.ts';
import { isManifest } from '../kube/target.ts';
import type { Gap } from '../snapshot/gap.ts';
import { targetIsAbsent, type Subject } from '../snapshot/subject.ts';
import { countsPods, reportedReadings, type ReportedReading } from './reported-levels.ts';

/** The decision's input, with the status standing in for what we could not read. */
export interface BestInput {
  /** Undefined when not even the status says enough. */
  input?: DecisionInput;
  /** What we lack and the controller, as far as we know, has. */
  gaps: Gap[];
}

/** After a failed sync, the status still holds the values of the metrics that worked. */
function usableReports(
  subject: Subject,
  last: LastSync,
  settings: Settings,
): (ReportedReading | undefined)[] {
  const failedType = /^FailedGet(\w+)Metric$/.exec(last.scalingActive?.reason ?? '')?.[1];
  if (!last.recommended && !failedType) return [];
  const reports = reportedReadings({ hpa: subject.hpa, pods: subject.pods, settings }, last);
  const isBlamed = (index: number) => subject.hpa.metrics[index]?.type === failedType;
  // Before 1.29 the failed metric's stale value stays, so it has to be told by its type.
  const marked = reports.some((report, index) => !report && isBlamed(index));
  return reports.map((report, index) => (isBlamed(index) && !marked ? undefined : report));
}

/** The gap that keeps us from computing a metric that the controller may well be computing. */
function ourGap(subject: Subject, metric: Metric, controllerHasValue: boolean): Gap | undefined {
  if (subject.targetGap) return subject.targetGap;
  if (countsPods(metric) && subject.podsGap) return subject.podsGap;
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
  const reportedScale = noScale ? undefined : statusScale;
  const scale = countUnknown ? reportedScale : input.scale;
  return { input: { ...input, scale, selector, readings }, gaps };
}
