// The test on the days that the search did not see. It can only turn a change down.
import type { Hpa } from '../../kube/hpa.ts';
import { DAY } from '../../util/time.ts';
import type { Setup } from '../setup.ts';
import { podsAtTarget, quantile } from './demand-profile.ts';
import { noWorseThan, secondsOf } from './goal.ts';
import { NO_BUSIER, OUTGROWN, WORTH } from './margins.ts';
import type { Proposal } from './proposal.ts';
import { scoreOf, type Score } from './score.ts';
import type { Parts } from './stretches.ts';

export type Shortfall = 'Overload' | 'Rescales' | 'Saving' | 'Outgrown';

/** The searched days were idle beside the later ones, so a bolder spec that holds there does so by luck. */
export function isOutgrown({ metrics }: Hpa, { searched, heldOut }: Parts): boolean {
  const seen = quantile(podsAtTarget(metrics, searched).sort(), 1);
  return (
    quantile(podsAtTarget(metrics, heldOut).sort(), 1 - OUTGROWN.share) > seen * OUTGROWN.factor
  );
}

/** What the proposal fails at on the later days; undefined if it holds. */
export function shortfallOf(
  { aim, reference }: Proposal,
  proposed: Score,
  today: Score,
  later: Setup,
  budget = 0,
): Shortfall | undefined {
  const other = reference ? scoreOf(reference, later) : today;
  const overload = noWorseThan(Math.max(today.secondsOverloaded, other.secondsOverloaded), later);
  if (proposed.secondsOverloaded > Math.max(overload, budget * secondsOf(later))) return 'Overload';
  const days = later.load.duration / DAY;
  const rescales = Math.max(today.rescales, other.rescales);
  if (proposed.rescales > rescales * NO_BUSIER.factor + days * NO_BUSIER.aDay) return 'Rescales';
  const saves = proposed.podHours <= today.podHours * (1 - WORTH.onLaterDays);
  return aim === 'Cheaper' && !saves ? 'Saving' : undefined;
}
