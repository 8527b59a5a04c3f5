import {
  firstSyncHistory,
  NO_HISTORY,
  withRescale,
  type History,
  type Recommendation,
} from '../decision/history.ts';
import { windowOf, type Settings } from '../decision/settings.ts';
import { rateLimitOf } from '../decision/settle.ts';
import type { Trace } from '../decision/trace.ts';
import type { Direction } from '../kube/hpa.ts';
import { countAfter, type LastSync } from '../kube/last-sync.ts';
import type { Subject } from '../snapshot/subject.ts';
import { SECOND, timeOf } from '../util/time.ts';
import { estimatedProposal, lastProposalBounds } from './from-status.ts';
import { movedInputs } from './moved-inputs.ts';
import { pastRescales } from './past-rescales.ts';

/** The controller's memory, and how we came by it. */
export interface KnownHistory {
  history: History;
  basis: 'FirstSync' | 'Inferred' | 'Observed';
}

interface Clues {
  subject: Subject;
  /** The next sync as it would go with no history. */
  unheld?: Trace;
  last: LastSync;
  settings: Settings;
  now: number;
}

/** The recommendation of the last sync, which was at most one period ago. */
function lastRecommendation({ subject, unheld, last, settings, now }: Clues): Recommendation {
  const { hpa } = subject;
  const [least, most] = lastProposalBounds(hpa, last);

  // From unchanged inputs the last sync proposed just what the next one will.
  const unchanged = unheld && movedInputs(hpa, unheld, last).length === 0;
  const estimate =
    (unchanged ? unheld.settlement?.recommended : undefined) ??
    estimatedProposal(subject, last, settings);
  const replicas = Math.max(least, Math.min(most, estimate));
  return { replicas, at: now - settings.syncPeriod, notAfter: now };
}

/** The older recommendation that the status says is holding the count, if it says so. */
function holdingRecommendation(clues: Clues, recent: number): Recommendation | undefined {
  const { subject, last, settings, now } = clues;
  const { hpa } = subject;
  const desired = last.desiredReplicas ?? last.currentReplicas;
  const limited = last.limitedBy;
  const held = last.ableToScale?.reason;
  const cutShort = last.rescaled && !limited && recent !== desired;
  if (held !== 'ScaleDownStabilized' && held !== 'ScaleUpStabilized' && !cutShort) return undefined;
  const direction =
    held === 'ScaleUpStabilized' || (cutShort && recent > desired) ? 'scaleUp' : 'scaleDown';
  const window = windowOf(hpa, direction, settings);
  const beyond = limited === 'TooManyReplicas' || limited === 'ScaleUpLimit' ? 1 : limited ? -1 : 0;
  const replicas =
    beyond > 0 && direction === 'scaleDown' ? Math.max(desired, recent) + 1 : desired + beyond;

  // It is no older than the window, nor than a rescale that a recommendation of this size caused.
  const rescale = pastRescales(subject).at(-1);
  const sameWay =
    rescale?.from !== undefined && rescale.to > rescale.from === (direction === 'scaleDown');
  const created = timeOf(hpa.object.metadata.creationTimestamp);
  const anchor = rescale ? (sameWay && hpa.behavior ? rescale.at : undefined) : created;
  return {
    replicas,
    at: now,
    notBefore: Math.min(now, Math.max(now - window, anchor ?? -Infinity)),
  };
}

/** Adds the rescale that must have used up a policy's allowance, when no event shows its size. */
function withSpentAllowance(
  history: History,
  { subject: { hpa }, last, settings, now }: Clues,
): History {
  const reason = last.limitedBy;
  const direction: Direction = reason === 'ScaleUpLimit' ? 'scaleUp' : 'scaleDown';
  const at = last.lastScaleTime;
  if (!hpa.behavior || at === undefined || !reason?.endsWith('Limit')) return history;
  const current = countAfter(last);
  const allowed = (candidate: History): number | undefined =>
    rateLimitOf(direction, { hpa, current, history: candidate, settings, now })?.allows;
  if (last.rescaled || allowed(history) === current) return history;
  const others = history[direction].filter((event) => event.at < at);
  for (let pods = 1; pods <= Math.min(hpa.maxReplicas, 10_000); pods++) {
    const event = { pods, at: at + SECOND, notBefore: at };
    const candidate = { ...history, [direction]: [...others, event] };
    if (allowed(candidate) === current) return candidate;
  }
  return history;
}

/** The controller's memory as far as the status, `lastScaleTime` and events give it away. */
export function inferHistory(
  subject: Subject,
  unheld: Trace | undefined,
  settings: Settings,
  now: number,
): KnownHistory {
  const { hpa } = subject;
  const last = hpa.lastSync;
  // The controller starts remembering only once it has read the scale.
  if (!last || (last.ableToScale?.reason === 'FailedGetScale' && !last.scalingActive)) {
    return { history: firstSyncHistory(unheld?.current ?? 0, now), basis: 'FirstSync' };
  }
  const clues = { subject, unheld, last, settings, now };
  let history = NO_HISTORY;
  for (const { from, to, at } of pastRescales(subject)) {
    // The API cuts timestamps to the second.
    if (from !== undefined)
      history = withRescale(history, to - from, { at: at + SECOND, notBefore: at }, hpa);
  }
  const recommendations: Recommendation[] = [];
  if (last.recommended) {
    const recent = lastRecommendation(clues);
    const holding = holdingRecommendation(clues, recent.replicas);
    recommendations.push(recent, ...(holding ? [holding] : []));
  } else {
    // Syncs that stop early record nothing, but the very first one recorded the count it found.
    const created = timeOf(hpa.object.metadata.creationTimestamp) ?? -Infinity;
    recommendations.push({ replicas: last.currentReplicas, at: created + SECOND });
  }
  return { history: withSpentAllowance({ ...history, recommendations }, clues), basis: 'Inferred' };
}
