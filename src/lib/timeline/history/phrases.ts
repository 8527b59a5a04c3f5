// Phrases that the story, the episodes and the rescales share.
import { windowOf, type Settings } from '../../decision/settings.ts';
import type { RateLimit } from '../../decision/trace.ts';
import { policyText } from '../../explain/text/rate-rule.ts';
import type { Direction, Hpa } from '../../kube/hpa.ts';
import { formatLevel, metricLabel } from '../../kube/metric.ts';
import { formatDuration, MINUTE } from '../../util/time.ts';
import { OTHER, UNKNOWN, type Level } from './past.ts';

function valueText({ metric, value }: Level): string {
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
export function rateLimitText(hpa: Hpa, limit: RateLimit | undefined): string {
  if (!limit) return 'a rate limit';
  if (limit.policy) return `the policy of ${policyText(limit.policy)}`;
  return hpa.behavior ? 'selectPolicy: Disabled' : 'the limit of doubling at each step';
}

export function writerText(by: string): string {
  if (by === UNKNOWN) return 'an unknown writer';
  return by === OTHER ? 'another writer' : by;
}
