// Parts and copies of a load, to try a spec on.
import type { Load, Series } from '../../snapshot/load.ts';
import { countLeading } from '../../util/lists.ts';
import { HOUR } from '../../util/time.ts';
import type { Setup } from '../setup.ts';
import { ROUGH, SEARCHED_SHARE } from './margins.ts';

function mapSeries({ series }: Load, change: (series: Series, key: string) => Series) {
  return new Map([...series].map(([key, each]) => [key, change(each, key)]));
}

/** The load from one time until another, as a load of its own. It holds nothing from `to` on. */
export function stretchOf(load: Load, from: number, to: number): Load {
  const series = mapSeries(load, ({ times, values }) => {
    const first = Math.max(0, countLeading(times, (time) => time <= from) - 1);
    const end = Math.max(
      first + 1,
      countLeading(times, (time) => time < to),
    );
    return {
      times: times.slice(first, end).map((time) => Math.max(0, time - from)),
      values: values.slice(first, end),
    };
  });
  return { duration: to - from, series };
}

/** The same days, higher and with wider swings around their own moving average. */
export function roughened(load: Load, keys: string[]): Load {
  const series = mapSeries(load, ({ times, values }, key) => {
    if (!keys.includes(key)) return { times, values };
    let average = values[0] ?? 0;
    const rough = values.map((value, index) => {
      const swing = value - average;
      const lasts = (times[index + 1] ?? load.duration) - (times[index] ?? 0);
      const widened = Math.max(value / 2, average + swing * ROUGH.swings);
      average += swing * (1 - Math.exp(-lasts / ROUGH.averagedOver));
      return widened * ROUGH.level;
    });
    return { times, values: rough };
  });
  return { ...load, series };
}

export interface Part extends Setup {
  /** Every spec starts from `replicas`, and not from its own settled count. */
  isStartGiven?: boolean;
}

export interface Parts {
  searched: Part;
  heldOut: Part;
}

/** Where the searched part ends: at a whole hour, which is easy to say and to repeat. */
export function cutOf(duration: number): number {
  const exact = duration * SEARCHED_SHARE;
  return duration < 6 * HOUR ? exact : Math.round(exact / HOUR) * HOUR;
}

export function partsOf(setup: Part): Parts {
  const { load } = setup;
  const cut = cutOf(load.duration);
  return {
    searched: { ...setup, load: stretchOf(load, 0, cut) },
    heldOut: { ...setup, load: stretchOf(load, cut, load.duration), isStartGiven: false },
  };
}
