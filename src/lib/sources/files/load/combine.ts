// Series of pods, which come and go and are each sampled at their own times, as one.
import type { Series } from '../../../snapshot/load.ts';
import { countLeading, unique } from '../../../util/lists.ts';
import { MINUTE } from '../../../util/time.ts';

/** As in Prometheus, a series that is silent for longer has ended. */
const STALE_AFTER = 5 * MINUTE;
/** In a coarse export, one missing sample is not yet an end. */
const MOST_STEPS_HELD = 2.5;

/** The median time between two samples of one series. */
export function usualStep(parts: Series[]): number {
  const gaps = parts.flatMap(({ times }) =>
    times.slice(1).map((time, index) => time - (times[index] ?? 0)),
  );
  const sorted = Float64Array.from(gaps.filter((gap) => gap > 0)).sort();
  return sorted[(sorted.length - 1) >> 1] ?? 1;
}

/** At each time that any part has a sample: the sum or the average of the parts that exist then. */
export function combined(parts: Series[], how: 'sum' | 'average', step: number): Series {
  const [first, another] = parts;
  if (first && !another) return first;
  const times = unique(parts.flatMap((part) => part.times)).sort((a, b) => a - b);
  const start = times[0] ?? 0;
  const placeOf = (time: number): number => countLeading(times, (each) => each < time);
  // What each time adds to the total and to the number of parts, so that the work is one pass.
  const changes = Array.from({ length: times.length + 1 }, () => ({ amount: 0, parts: 0 }));
  const change = (time: number, amount: number, sign: number): void => {
    const entry = changes[placeOf(time)] ?? { amount, parts: 0 };
    entry.amount += sign * amount;
    entry.parts += sign;
  };
  const longestHold = Math.max(STALE_AFTER, MOST_STEPS_HELD * step);
  for (const part of parts) {
    part.times.forEach((time, index) => {
      const next = part.times[index + 1] ?? Infinity;
      // A pod that the first round of samples reached late was there from the start.
      const from = index === 0 && time - start < step ? start : time;
      change(from, part.values[index] ?? 0, 1);
      change(next - time <= longestHold ? next : time + step, part.values[index] ?? 0, -1);
    });
  }
  let [total, present] = [0, 0];
  const values = times.map((_, index) => {
    total += changes[index]?.amount ?? 0;
    present += changes[index]?.parts ?? 0;
    // Adding and taking away leaves dust, which the controller's rounding up would count.
    return Math.max(0, Math.round((how === 'sum' ? total : total / present) * 1000) / 1000);
  });
  return { times, values };
}
