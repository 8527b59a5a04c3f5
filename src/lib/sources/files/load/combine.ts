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

const timesOf = (parts: Series[]): number[] =>
  unique(parts.flatMap((part) => part.times)).sort((a, b) => a - b);

/** Each value of the parts, with the places in `times` from which and before which it holds. */
function forEachValue(
  parts: Series[],
  times: number[],
  step: number,
  take: (value: number, from: number, to: number) => void,
): void {
  const start = times[0] ?? 0;
  const placeOf = (time: number): number => countLeading(times, (each) => each < time);
  const longestHold = Math.max(STALE_AFTER, MOST_STEPS_HELD * step);
  for (const part of parts) {
    part.times.forEach((time, index) => {
      const next = part.times[index + 1] ?? Infinity;
      // A pod that the first round of samples reached late was there from the start.
      const from = index === 0 && time - start < step ? start : time;
      const to = next - time <= longestHold ? next : time + step;
      take(part.values[index] ?? 0, placeOf(from), placeOf(to));
    });
  }
}

/** At each time that any copy of a series has a sample: the highest of those that exist then. */
export function highest(copies: Series[], step: number): Series {
  const [first, another] = copies;
  if (first && !another) return first;
  const times = timesOf(copies);
  const values = times.map(() => 0);
  forEachValue(copies, times, step, (value, from, to) => {
    for (let place = from; place < to; place++) values[place] = Math.max(values[place] ?? 0, value);
  });
  return { times, values };
}

/** At each time that any part has a sample: the sum or the average of the parts that exist then. */
export function combined(parts: Series[], how: 'sum' | 'average', step: number): Series {
  const [first, another] = parts;
  if (first && !another) return first;
  const times = timesOf(parts);
  // What each time adds to the total and to the number of parts, so that the work is one pass.
  const changes = Array.from({ length: times.length + 1 }, () => ({ amount: 0, parts: 0 }));
  const change = (place: number, amount: number, sign: number): void => {
    const entry = changes[place] ?? { amount, parts: 0 };
    entry.amount += sign * amount;
    entry.parts += sign;
  };
  forEachValue(parts, times, step, (value, from, to) => {
    change(from, value, 1);
    change(to, value, -1);
  });
  let [total, present] = [0, 0];
  const values = times.map((_, index) => {
    total += changes[index]?.amount ?? 0;
    present += changes[index]?.parts ?? 0;
    // Adding and taking away leaves dust, which the controller's rounding up would count.
    return Math.max(0, Math.round((how === 'sum' ? total : total / present) * 1000) / 1000);
  });
  return { times, values };
}
