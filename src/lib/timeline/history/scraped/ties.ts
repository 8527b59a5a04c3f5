// A step can end at the count that a limit allows because the limit cut it short, or by chance.
// Where the status of that sync was not scraped, only these signs tell the two apart.
import { rateLimitOf } from '../../../decision/settle.ts';
import type { Change } from './changes.ts';
import type { Frame } from './frames.ts';
import type { Surroundings, Trial } from './trials.ts';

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
