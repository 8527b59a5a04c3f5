import type { Case } from '../memory/case.ts';
import { lacksPods, mayBeContested } from '../snapshot/needs/signs.ts';
import { nodeGroupAtMax } from './capacity/node-group-at-max.ts';
import { podsUnschedulable } from './capacity/pods-unschedulable.ts';
import { quota } from './capacity/quota.ts';
import { findingFrom, type Draft, type Finding, type Rule, type Severity } from './finding.ts';
import { metricsApi } from './workload/metrics-api.ts';
import { missingRequests } from './workload/missing-requests.ts';
import { podsAboveMax } from './workload/pods-above-max.ts';
import { selectorOverlap } from './workload/selector-overlap.ts';
import { startupCpu } from './workload/startup-cpu.ts';
import { targetNotFound } from './workload/target-not-found.ts';
import { multipleAutoscalers } from './writers/multiple-autoscalers.ts';
import { replicaWriters } from './writers/replica-writers.ts';
import { scaledObjectBeside } from './writers/scaled-object-beside.ts';
import { vpaOverlap } from './writers/vpa-overlap.ts';

const always = (): boolean => true;
const never = (): boolean => false;

/** Each rule, and when it is relevant to what `explain` says. `conflicts` runs them all. */
const RULES: [Rule, (subject: Case) => boolean][] = [
  [replicaWriters, (subject) => subject.witnessed !== undefined || mayBeContested(subject)],
  [targetNotFound, always],
  [multipleAutoscalers, always],
  [scaledObjectBeside, never],
  [selectorOverlap, always],
  [missingRequests, always],
  [metricsApi, always],
  [vpaOverlap, never],
  [quota, lacksPods],
  [podsUnschedulable, always],
  [nodeGroupAtMax, always],
  [startupCpu, always],
  [podsAboveMax, always],
];

const SEVERITIES: Severity[] = ['error', 'warning', 'info'];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

export function worstFirst(findings: Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}

export function draftsFor(subject: Case, which: 'all' | 'relevant'): Draft[] {
  return RULES.flatMap(([rule, isRelevant]) =>
    which === 'all' || isRelevant(subject) ? rule(subject) : [],
  );
}

export function findingsFor(
  subject: Case,
  which: 'all' | 'relevant',
  kubectlFlags: string[] = [],
): Finding[] {
  const drafts = draftsFor(subject, which);
  return worstFirst(drafts.map((draft) => findingFrom(draft, subject.hpa, kubectlFlags)));
}
