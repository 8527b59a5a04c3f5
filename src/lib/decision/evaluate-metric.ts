import { isPerPod, type Metric } from '../kube/metric.ts';
import type { MetricContext } from './arithmetic.ts';
import { proposeFromPods } from './per-pod-proposal.ts';
import { tallyPods } from './pod-tally.ts';
import { resourceSamples } from './samples.ts';
import type { Settings } from './settings.ts';
import { proposeFromTotal, totalOf } from './total-proposal.ts';
import type { ListedPod, MetricFailure, MetricResult, Reading } from './trace.ts';

/** One metric's proposal, or why it has none. */
export function evaluateMetric(
  metric: Metric,
  reading: Reading,
  pods: ListedPod[],
  context: MetricContext,
  settings: Settings,
  now: number,
): MetricResult {
  const { rules } = settings;
  const failed = (cause: MetricFailure['cause']): MetricResult => ({ metric, failure: { cause } });
  const gatedOff = rules.containerMetricsNeedGate && !rules.containerMetricsEnabled;
  if (metric.type === 'ContainerResource' && gatedOff) return failed('GateOff');
  if (metric.target <= 0n) return failed('NoTarget');
  if (reading.kind === 'failed') return { metric, failure: reading.failure };

  if (reading.kind === 'reported') {
    const { level, replicas, verdict } = reading;
    const first = {
      usage: level,
      divisor: 1n,
      level,
      ratio: Number(level) / Number(metric.target),
    };
    return { metric, proposal: { replicas, verdict, first, rule: { kind: 'reported' } } };
  }

  if (reading.kind === 'values') {
    const { values } = reading;
    const wrongNumber = metric.type === 'Object' ? values.length !== 1 : values.length === 0;
    if (isPerPod(metric) || wrongNumber) return failed('NoSamples');
    const proposeAt = (usage: bigint) => proposeFromTotal(metric, usage, pods, context);
    const proposal = proposeAt(totalOf(metric, values, rules));
    return proposal ? { metric, proposal, proposeAt } : failed('NoPods');
  }

  const samples =
    reading.kind === 'samples' ? reading.samples : resourceSamples(reading.items, metric, rules);
  const fetchFailure = 'cause' in samples ? samples : undefined;
  const usable = 'cause' in samples ? new Map<string, never>() : samples;
  const { tally, pods: counted, failure } = tallyPods(metric, pods, usable, settings, now);
  if (fetchFailure ?? failure) {
    const blamesPods = failure && failure.cause !== 'NoUsableSamples';
    return { metric, pods: counted, failure: blamesPods ? failure : (fetchFailure ?? failure) };
  }
  const proposeAt = (usage: bigint) => proposeFromPods(metric, usage, tally, context);
  return { metric, pods: counted, tally, proposal: proposeAt(tally.usage), proposeAt };
}
