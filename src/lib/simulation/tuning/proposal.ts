// The one spec that the searched days speak for. Nothing here sees the later days.
import type { Hpa } from '../../kube/hpa.ts';
import type { Setup } from '../setup.ts';
import { roughTest, secondsOf, type Limits } from './goal.ts';
import { BUDGET, CAPPED, WORTH } from './margins.ts';
import { peakOf, scoreOf, type Score, type Scored } from './score.ts';
import { search, type Trial } from './search.ts';
import type { Space } from './space.ts';

/** Why a change is called for. */
export type Aim = 'Cheaper' | 'WithinBudget' | 'Uncapped' | 'Pinned';

export interface Brief {
  today: Hpa;
  todayScore: Score;
  space: Space;
  setup: Setup;
  /** The share of the time that may be overloaded, if not as much as today. */
  budget?: number;
  /** A pinned bound differs from today's. */
  movesBound: boolean;
}

export interface Proposal extends Trial {
  aim: Aim;
  /** The spec that it must do as well as, where today's cannot be matched within the new bounds. */
  reference?: Hpa;
}

export interface Proposed {
  proposal?: Proposal;
  /** Whether any spec met the goal, be it today's. */
  isFeasible: boolean;
  tried: number;
}

function aimOf(brief: Brief, { hpa, score: start }: Scored): Aim {
  const { today, todayScore, space, setup, budget, movesBound } = brief;
  const { secondsOverloaded } = todayScore;
  if (budget !== undefined && secondsOverloaded > budget * secondsOf(setup)) return 'WithinBudget';
  if (movesBound) return 'Pinned';
  // Usage that a limit cut off never reads as overload, however short of pods it was.
  if (space.caution === 'Throttled' && peakOf(hpa, setup, start) > today.maxReplicas)
    return 'Uncapped';
  const byMaximum = secondsOverloaded - start.secondsOverloaded;
  const isCapped =
    byMaximum >= Math.max(CAPPED.ofOverload * secondsOverloaded, CAPPED.ofTime * secondsOf(setup));
  return isCapped && budget === undefined ? 'Uncapped' : 'Cheaper';
}

/** Today's figures, or the budget. What a higher maximum takes off the overload is not spent again. */
function limitsOf({ todayScore, setup, budget, movesBound }: Brief, start: Score): Limits {
  const { secondsOverloaded: own, rescales } = todayScore;
  if (budget === undefined)
    return {
      secondsOverloaded: movesBound ? own : Math.min(own, start.secondsOverloaded),
      rescales,
    };
  const whole = budget * secondsOf(setup);
  return { secondsOverloaded: Math.max(whole * BUDGET.spent, own <= whole ? own : 0), rescales };
}

export function propose(brief: Brief): Proposed {
  const { today, todayScore, space, setup, budget, movesBound } = brief;
  // Today's spec within the new bounds.
  const start = space.hpaAt(space.today);
  const startScore = scoreOf(start, setup);
  const aim = aimOf(brief, { hpa: start, score: startScore });
  const limits = limitsOf(brief, startScore);
  const spare = Math.max(0, (budget ?? 0) - startScore.secondsOverloaded / secondsOf(setup));
  let tried = 0;
  const searchWithin = (within: Limits, reference: Hpa): Trial | undefined => {
    const holdsWhenRough = roughTest(reference, setup, spare);
    const found = search(space, { setup, limits: within, holdsWhenRough });
    tried += found.tried;
    return found.best;
  };

  // A count that sits at a bound hardly moves, which no spec that is free of the bound can match.
  const wasHeld = aim !== 'Cheaper' && startScore.rescales > 2 * todayScore.rescales;
  const matching = wasHeld ? undefined : searchWithin(limits, movesBound ? today : start);
  const isTooDear =
    aim === 'Uncapped' && (matching?.score.podHours ?? 0) > startScore.podHours * CAPPED.calmCosts;
  const strict = isTooDear ? undefined : matching;
  const loosened = {
    secondsOverloaded:
      budget === undefined
        ? Math.max(limits.secondsOverloaded, startScore.secondsOverloaded)
        : limits.secondsOverloaded,
    rescales: Math.max(limits.rescales, startScore.rescales),
  };
  const best = strict ?? (aim === 'Cheaper' ? undefined : searchWithin(loosened, start));
  if (!best) return { isFeasible: aim === 'Cheaper', tried };
  if (aim === 'Cheaper' && best.score.podHours > todayScore.podHours * (1 - WORTH.change))
    return { isFeasible: true, tried };
  return {
    proposal: { ...best, ...space.withRoom(best), aim, reference: strict ? undefined : start },
    isFeasible: true,
    tried,
  };
}
