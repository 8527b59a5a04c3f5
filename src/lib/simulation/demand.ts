import { toleranceTest } from '../decision/arithmetic.ts';
import { evaluateMetric } from '../decision/evaluate-metric.ts';
import { decisionInput } from '../decision/input.ts';
import type { Settings } from '../decision/settings.ts';
import { isResourceMetric, type Metric } from '../kube/metric.ts';
import { factsOf } from '../kube/pod.ts';
import { sum } from '../kube/quantity.ts';
import { ownActivePods, type Subject } from '../snapshot/subject.ts';
import { HOUR, MINUTE, timeOf } from '../util/time.ts';

/** How long steady demand is followed at most, in search of where the count settles. */
export const LONGEST_STEADY = 24 * HOUR;

/** Memory does not fall when pods are added, so its demand is one pod's, not a total to share. */
export function isPerPodDemand(metric: Metric): boolean {
  return isResourceMetric(metric) && metric.name === 'memory';
}

/** A metric's demand as the workload has it now; undefined if it has no reading. */
export function demandOf(
  subject: Subject,
  metric: Metric,
  settings: Settings,
  now: number,
): number | undefined {
  // As an average it needs no requests, which the pods may lack.
  const averaged: Metric = { ...metric, targetType: 'AverageValue', target: 1n };
  const {
    scale,
    pods,
    readings: [reading],
    hpa,
  } = decisionInput({ ...subject, hpa: { ...subject.hpa, metrics: [averaged] } }, settings);
  if (!scale || !reading) return undefined;
  const context = { scale, rules: settings.rules, withinTolerance: toleranceTest(hpa, settings) };
  const result = evaluateMetric(averaged, reading, pods, context, settings, now);
  if (!result.pods || !result.proposal)
    return result.proposal && Number(result.proposal.first.usage);
  // An adapter goes on serving the samples of deleted pods for a while.
  const usages = result.pods.flatMap(({ group, usage = 0n }) => (group === 'ready' ? usage : []));
  return usages.length > 0
    ? Number(sum(usages)) / (isPerPodDemand(metric) ? usages.length : 1)
    : undefined;
}

/** A pod that turned Ready later than this after its creation had been Ready before. */
const LONGEST_START = 15 * MINUTE;

/** How long each Ready pod took to get there, by name. */
export function startupTimes(subject: Subject): [string, number][] {
  return ownActivePods(subject).flatMap((pod): [string, number][] => {
    const { name, ready, startedAt } = factsOf(pod);
    const births = [timeOf(pod.metadata.creationTimestamp), startedAt].filter(
      (time) => time !== undefined,
    );
    if (ready?.status !== 'True' || ready.since === undefined || births.length === 0) return [];
    const took = ready.since - Math.min(...births);
    return took >= 0 && took <= LONGEST_START ? [[name, took]] : [];
  });
}
