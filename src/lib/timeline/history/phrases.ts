// Phrases that the story, the episodes and the rescales share.
import { windowOf, type Settings } from '../../decision/settings.ts';
import { policyText } from '../../explain/text/rate-rule.ts';
import type { Direction, Hpa, Policy } from '../../kube/hpa.ts';
import { formatLevel, metricLabel } from '../../kube/metric.ts';
import { formatDuration, MINUTE } from '../../util/time.ts';
import { OTHER, type Level } from './past.ts';

export function valueText({ metric, value }: Level): string {
  return formatLevel(metric, BigInt(Math.floor(value)));
}

/** "cpu read 146% against a target of 50%" */
export function levelText(level: Level, isEstimate = false): string {
  const { metric } = level;
  return `${metricLabel(metric)} read ${isEstimate ? 'about ' : ''}${valueText(level)} against a target of ${formatLevel(metric, metric.target)}`;
}

/** Seconds are beyond what scrapes can tell of anything that lasts minutes. */
export function lengthText(length: number): string {
  return formatDuration(length < 3 * MINUTE ? length : Math.round(length / MINUTE) * MINUTE);
}

export function windowText(hpa: Hpa, direction: Direction, settings: Settings): string {
  return `the ${formatDuration(windowOf(hpa, direction, settings))} ${direction === 'scaleUp' ? 'scale-up ' : ''}window`;
}

/** "the policy of 2 pods per 1m" */
export function rateLimitText(hpa: Hpa, direction: Direction, policy: Policy | undefined): string {
  if (policy) return `the policy of ${policyText(policy)}`;
  if (hpa.behavior?.[direction].selectPolicy === 'Disabled') return 'selectPolicy: Disabled';
  return !hpa.behavior && direction === 'scaleUp'
    ? 'the limit of doubling at each step'
    : 'a rate limit';
}

export function writerText(by: string): string {
  return by === OTHER ? 'another writer' : by;
}
