// What a history keeps of a decision.
import type { MetricResult, RateLimit, Trace } from '../../decision/trace.ts';
import type { Level } from './past.ts';

export function levelOf({ metric, proposal }: MetricResult): Level | undefined {
  return proposal && { metric, value: Number(proposal.first.level) };
}

export function leaderOf({ leader }: Trace): Level | undefined {
  return leader && levelOf(leader);
}

/** The rate limit that cut it short, if one did. */
export function rateLimitIn({ reason, settlement }: Trace): RateLimit | undefined {
  return reason === 'ScaleUpLimit' || reason === 'ScaleDownLimit'
    ? settlement?.rateLimit
    : undefined;
}
