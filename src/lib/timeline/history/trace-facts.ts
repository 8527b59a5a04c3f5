// What a history keeps of a decision.
import type { MetricResult, Trace } from '../../decision/trace.ts';
import type { Policy } from '../../kube/hpa.ts';
import type { Level } from './past.ts';

export function levelOf({ metric, proposal }: MetricResult): Level | undefined {
  return proposal && { metric, value: Number(proposal.first.level) };
}

export function leaderOf({ leader }: Trace): Level | undefined {
  return leader && levelOf(leader);
}

/** The policy that cut it short, if one did. */
export function policyOf({ reason, settlement }: Trace): Policy | undefined {
  return reason === 'ScaleUpLimit' || reason === 'ScaleDownLimit'
    ? settlement?.rateLimit?.policy
    : undefined;
}
