import { explain } from '../explain/explain.ts';
import type { Explanation } from '../explain/explanation.ts';
import type { Finding } from '../findings/finding.ts';
import type { DecidedCase } from '../memory/case.ts';
import { SECOND } from '../util/time.ts';
import type { DecisionEvent, FindingEvent, WatchEvent } from './events.ts';

function decisionLine(
  { summary, heldUntil, nextChange, certainty, action }: Explanation,
  isLate: boolean,
): string {
  const countdown = heldUntil && nextChange && action === 'Hold' ? ` Next: ${nextChange}.` : '';
  const notes = [certainty === 'Inferred' && 'Inferred', isLate && 'worked out afterwards'].filter(
    Boolean,
  );
  return `${summary}${countdown}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

/** Says of one HPA only what is news. */
export class Announcer {
  /** The rescale that was last announced ahead of its sync. */
  forecast?: DecidedCase;
  private decision?: { key: string; deadline: number };
  private findings: string[] = [];

  constructor(private readonly kubectlFlags?: string[]) {}

  /** A decision is news when its count, reason or certainty changes, or its countdown jumps. */
  next(decided: DecidedCase, { findingsOnly }: { findingsOnly: boolean }): WatchEvent[] {
    const brief = explain(decided, { brief: true, kubectlFlags: this.kubectlFlags });
    const { reason, currentReplicas, desiredReplicas, certainty, heldUntil } = brief;
    const findings = this.newFindings(brief);
    const key = [reason, currentReplicas, desiredReplicas, certainty].join();
    const deadline = heldUntil ? Date.parse(heldUntil.latest) : 0;
    const jump = Math.abs(deadline - (this.decision?.deadline ?? deadline));
    const isPostponed =
      desiredReplicas === currentReplicas && jump > 2 * decided.settings.syncPeriod + SECOND;
    if (findingsOnly || (key === this.decision?.key && !isPostponed)) return findings;
    this.decision = { key, deadline };
    // A case keeps its whole poll alive, and a hold foretells no rescale.
    this.forecast = desiredReplicas === currentReplicas ? undefined : decided;
    return [this.decisionEvent(decided), ...findings];
  }

  /** The decision behind a rescale that came before we could announce it. */
  afterwards(decided: DecidedCase): WatchEvent[] {
    const event = this.decisionEvent(decided, 'Reconstructed');
    return [event, ...this.newFindings(event.explanation)];
  }

  /** The count has changed, so whatever was said of the old one is spent. */
  countChanged(): void {
    this.forecast = this.decision = undefined;
  }

  private decisionEvent(decided: DecidedCase, basis?: 'Reconstructed'): DecisionEvent {
    const explanation = explain(decided, { kubectlFlags: this.kubectlFlags });
    const { time, namespace, name } = explanation;
    return {
      time,
      namespace,
      name,
      type: 'Decision',
      message: decisionLine(explanation, basis !== undefined),
      basis,
      explanation,
    };
  }

  private newFindings({ time, namespace, name, findings }: Explanation): FindingEvent[] {
    const keyOf = ({ code, actor }: Finding): string => `${code} ${actor}`;
    const errors = findings.filter(({ severity }) => severity === 'error');
    const fresh = errors.filter((finding) => !this.findings.includes(keyOf(finding)));
    this.findings = errors.map(keyOf);
    return fresh.map((finding) => ({
      time,
      namespace,
      name,
      type: 'Finding',
      message: `${finding.code}: ${finding.message}`,
      finding,
    }));
  }
}
