// A step can end at the count that a limit allows because the limit cut it short, or by chance.
// Where the status of that sync was not scraped, only these signs tell the two apart.
import { rateLimitOf } from '../../../decision/settle.ts';
import { ratioOf } from '../past.ts';
import type { Change } from './changes.ts';
import { neighbours, type Frame } from './frames.ts';
import type { Surroundings, Trial } from './trials.ts';
import { isSettled } from './views.ts';

/** After a step up, the new pods need some scrapes to get a rate. The work can grow by this share meanwhile. */
const GROWTH_UNSEEN = 1 / 3;
/** From one scrape to the next. A smaller rise can be an error of measuring. */
const CLIMB = 0.05;

export function mayBeAtLimit(
  { from, to }: Change,
  trials: Trial[],
  { settings }: Surroundings,
): boolean {
  return trials.some(({ hpa, history, now, trace: { current = from } }) => {
    const sync = { hpa, current, history, settings, now };
    const bound = to > from ? hpa.maxReplicas : hpa.minReplicas;
    return to === bound || to === rateLimitOf(to > from ? 'scaleUp' : 'scaleDown', sync)?.allows;
  });
}

/** The very next sync went further that way, or was kept from it. Metrics that were content would have had to jump. */
export function wantedMore(change: Change, next: Change | undefined, frame: Frame): boolean {
  const { from, to, seen, index } = change;
  if (next && next.index - index <= Number(seen !== 'beforeSync'))
    return (next.to - to) * (to - from) > 0;
  return seen === 'beforeSync' && frame.isLimited === true;
}

/** In pods at their target. It is 0 for the controller's own levels, which do not say over how many pods. */
function workAt(frames: Frame[], index: number): number {
  const levels = frames[index]?.levels ?? [];
  return Math.max(0, ...levels.map((level) => ratioOf(level) * (level.pods ?? 0)));
}

/** The work also rose before or after the scrapes of the change, so it was no single jump. */
function isClimbing(frames: Frame[], index: number): boolean {
  return neighbours(frames, index, [-2, -1, 2, 3]).some((other) => {
    const before = workAt(frames, other - 1);
    return (
      before > 0 && isSettled(frames, other - 1) && workAt(frames, other) > before * (1 + CLIMB)
    );
  });
}

/**
 * For a step up that a limit seems to have cut short, by cAdvisor's levels. On a climb, the sync may have
 * asked for just that count, and the little more that a later scrape shows may have come since.
 */
export function mayHaveGrownSince(
  { index, from, to }: Change,
  { trace }: Trial,
  frames: Frame[],
): boolean {
  const wasSeen = neighbours(frames, index, [-1, 0]).some((other) => workAt(frames, other) > to);
  const isNear = (trace.settlement?.recommended ?? to) <= Math.ceil(to * (1 + GROWTH_UNSEEN));
  return to > from && isNear && !wasSeen && isClimbing(frames, index);
}
