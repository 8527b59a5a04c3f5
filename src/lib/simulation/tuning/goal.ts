// What a spec must meet on the searched days.
import type { Hpa } from '../../kube/hpa.ts';
import { demandKey } from '../../snapshot/load.ts';
import { SECOND } from '../../util/time.ts';
import type { Setup } from '../setup.ts';
import { fallsWithPods } from './demand-profile.ts';
import { BUDGET, NO_WORSE, ROUGH } from './margins.ts';
import { scoreOf, type Score } from './score.ts';
import { roughened, stretchOf } from './stretches.ts';

export type Limits = Pick<Score, 'secondsOverloaded' | 'rescales'>;

export interface Goal {
  setup: Setup;
  limits: Limits;
  /** A spec that only just fits the searched days fails this. */
  holdsWhenRough: (hpa: Hpa) => boolean;
}

export const secondsOf = ({ load }: Setup): number => load.duration / SECOND;

/** The most overload that is no worse than these seconds, on days that a spec was not chosen for. */
export function noWorseThan(seconds: number, part: Setup): number {
  return seconds * NO_WORSE.factor + NO_WORSE.share * secondsOf(part);
}

/** `spare` is the share of the time that a budget allows on top of what the reference is overloaded. */
export function roughTest(reference: Hpa, setup: Setup, spare: number): Goal['holdsWhenRough'] {
  const { load } = setup;
  const rough = roughened(load, reference.metrics.filter(fallsWithPods).map(demandKey));
  const length = load.duration / ROUGH.stretches;
  const stretches = Array.from({ length: ROUGH.stretches }, (_, index) => {
    const stretch = stretchOf(rough, index * length, (index + 1) * length);
    const part = { ...setup, load: stretch, isStartGiven: false };
    const own = noWorseThan(scoreOf(reference, part).secondsOverloaded, part);
    return { part, most: own + spare * BUDGET.whenRough * secondsOf(part) };
  });
  return (hpa) =>
    stretches.every(
      ({ part, most }) => scoreOf(hpa, part, { secondsOverloaded: most }).secondsOverloaded <= most,
    );
}
