import { NO_HISTORY, withRescale, type History } from '../decision/history.ts';
import { rateLimitOf } from '../decision/settle.ts';
import type { Direction, Hpa } from '../kube/hpa.ts';
import { countAfter } from '../kube/last-sync.ts';
import { isCorrection } from '../kube/rescale-events.ts';
import { exactly, firstCountWhere, isExact, nearestWithin } from '../util/bounds.ts';
import { SECOND } from '../util/time.ts';
import type { Case } from './case.ts';
import type { Clues } from './inferred-memory.ts';
import { ANY_CHANGE, LONG_AGO, longestPeriodOf, unseenUntil, type Remembered } from './memory.ts';
import { directionOf, type PastRescale } from './past-rescales.ts';
import { rateLimitedDirection } from './status-bounds.ts';

/** A rescale's bounds, with the size that we take it to have had; 0 if there is no sign of it. */
interface Estimate extends Remembered {
  likely: number;
}

/** The largest step to `to` that the policies allow when no earlier rescale counts. */
function largestStep(to: number, direction: Direction, { hpa, settings, now }: Case): number {
  const reaches = (current: number): boolean => {
    const { allows = to } =
      rateLimitOf(direction, { hpa, current, history: NO_HISTORY, settings, now }) ?? {};
    return direction === 'scaleUp' ? allows >= to : allows <= to;
  };
  const farthest = direction === 'scaleUp' ? hpa.minReplicas : hpa.maxReplicas;
  return Math.max(1, Math.abs(to - (firstCountWhere(farthest, to, reaches) ?? farthest)));
}

function estimateOf(rescale: PastRescale, isFirstOfAll: boolean, subject: Case): Estimate {
  const { at, from, to } = rescale;
  const known = { at: { earliest: at, latest: at + SECOND }, origin: 'read' } as const;
  if (from !== undefined) return { ...known, amount: exactly(to - from), likely: to - from };
  const direction = directionOf(rescale);
  if (!direction) return { ...known, amount: ANY_CHANGE, likely: 0 };
  const most =
    isFirstOfAll && !isCorrection(rescale) ? largestStep(to, direction, subject) : ANY_CHANGE.most;
  return direction === 'scaleUp'
    ? { ...known, amount: { least: 1, most }, likely: 1 }
    : { ...known, amount: { least: -most, most: -1 }, likely: -1 };
}

function historyOf(
  estimates: Estimate[],
  hpa: Hpa,
  dateOf: (estimate: Estimate) => number,
): History {
  return estimates.reduce(
    (history, each) => withRescale(history, each.likely, dateOf(each), hpa),
    NO_HISTORY,
  );
}

/**
 * Where the status says that a rate limit was reached, gives the rescales of unknown size the least
 * that accounts for it. That is judged at the last sync: the limit may have let go since.
 */
function fittedToStatus(estimates: Estimate[], clues: Clues): Estimate[] {
  const { subject, last, times } = clues;
  const { hpa, settings } = subject;
  const direction = rateLimitedDirection(hpa, last);
  if (!direction || last.lastScaleTime === undefined) return estimates;
  const sign = direction === 'scaleUp' ? 1 : -1;
  const accountsForLimit = (candidate: Estimate[]): boolean => {
    const earlier = last.rescaled ? candidate.slice(0, -1) : candidate;
    const history = historyOf(earlier, hpa, ({ at, likely }) =>
      likely * sign > 0 ? at.latest : at.earliest,
    );
    const sync = {
      hpa,
      settings,
      history,
      current: last.currentReplicas,
      now: times.last.earliest,
    };
    return ((rateLimitOf(direction, sync)?.allows ?? 0) - countAfter(last)) * sign <= 0;
  };
  if (accountsForLimit(estimates)) return estimates;

  const open = [...estimates.entries()].filter(([, { amount }]) => !isExact(amount)).reverse();
  for (const [index, estimate] of open) {
    const largest = nearestWithin(
      sign * Math.max(hpa.maxReplicas, last.currentReplicas),
      estimate.amount,
    );
    const likely = firstCountWhere(estimate.likely, largest, (size) =>
      accountsForLimit(estimates.with(index, { ...estimate, likely: size })),
    );
    if (likely === undefined) continue;
    const narrowed = { ...estimate.amount, [direction === 'scaleUp' ? 'least' : 'most']: likely };
    return estimates.with(index, {
      ...estimate,
      likely,
      amount: open.length === 1 ? narrowed : estimate.amount,
      origin: 'reported',
    });
  }
  if (open.length > 0) return estimates;
  // The events seemed to be all there, and the status shows that they are not.
  const unseen = { ...unseenUntil(last.lastScaleTime + SECOND, ANY_CHANGE), likely: 0 };
  return fittedToStatus([unseen, ...estimates], clues);
}

export function inferRescales(clues: Clues): { likely: History; bounds: Remembered[] } {
  const { subject, last, times, rescales, completeFrom } = clues;
  const { hpa, settings } = subject;
  if (!hpa.behavior) return { likely: NO_HISTORY, bounds: [] };
  const listed = rescales
    .filter(({ at }) => at >= (completeFrom ?? LONG_AGO))
    .map((rescale, index) =>
      estimateOf(rescale, index === 0 && completeFrom === undefined, subject),
    );
  const unlisted =
    completeFrom === undefined
      ? []
      : [{ ...unseenUntil(completeFrom + SECOND - settings.syncPeriod, ANY_CHANGE), likely: 0 }];
  const stillCounts = ({ at }: Estimate): boolean =>
    at.latest + longestPeriodOf(hpa) > times.last.earliest;
  const estimates = fittedToStatus([...unlisted, ...listed].filter(stillCounts), clues);
  // At the next sync, the last one's rescale is a period old and any other at least two.
  const dateOf = (estimate: Estimate): number => {
    const periods = last.rescaled && estimate === estimates.at(-1) ? 1 : 2;
    return Math.min(estimate.at.latest, times.next.likely - periods * settings.syncPeriod);
  };
  return { likely: historyOf(estimates, hpa, dateOf), bounds: estimates };
}
