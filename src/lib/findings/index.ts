import type { Case, Finding, Rule, Severity } from './finding.ts';
import { metricsApi } from './metrics-api.ts';
import { missingRequests } from './missing-requests.ts';
import { multipleAutoscalers } from './multiple-autoscalers.ts';
import { podsAboveMax } from './pods-above-max.ts';
import { selectorOverlap } from './selector-overlap.ts';
import { startupCpu } from './startup-cpu.ts';
import { targetNotFound } from './target-not-found.ts';

const RULES: Rule[] = [
  targetNotFound,
  multipleAutoscalers,
  selectorOverlap,
  missingRequests,
  metricsApi,
  startupCpu,
  podsAboveMax,
];

export const SEVERITIES: Severity[] = ['error', 'warning', 'info'];

export function findingsFor(subject: Case): Finding[] {
  const { namespace, name } = subject.hpa;
  return RULES.flatMap((rule) => rule(subject))
    .map(({ code, severity, ...rest }) => ({ code, severity, namespace, name, ...rest }))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}
