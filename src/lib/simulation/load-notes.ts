// What a reader should know of where a load is from, and of what it lacks.
import type { Load } from '../snapshot/load.ts';
import type { Period } from '../util/period.ts';
import { DAY, formatDuration, toRfc3339 } from '../util/time.ts';
import { count } from '../util/words.ts';

function longestGap({ series }: Load): number {
  const gaps = [...series.values()].map(({ times }) =>
    times.reduce((most, time, index) => Math.max(most, time - (times[index - 1] ?? time)), 0),
  );
  return Math.max(0, ...gaps);
}

/** A file may leave out values that repeat, so only a gap of over a day is taken for missing data. */
export function holesOf({ series, duration }: Load): Period[] {
  const gaps = [...series.values()].flatMap(({ times }) =>
    [0, ...times].flatMap((start, index) => {
      const end = times[index] ?? duration;
      return end - start > DAY ? { start, end } : [];
    }),
  );
  const holes: Period[] = [];
  for (const gap of gaps.sort((a, b) => a.start - b.start)) {
    const last = holes.at(-1);
    if (last && gap.start <= last.end) last.end = Math.max(last.end, gap.end);
    else holes.push(gap);
  }
  return holes;
}

export function gapNotes(load: Load): string[] {
  const gap = longestGap(load);
  if (gap === 0) return [];
  return [
    `Each value holds until the next one, at most ${formatDuration(gap)} later; the last only ends the load.`,
  ];
}

/** `start` is a clock time, from which the holes count. */
export function scrapeNotes(past: {
  source: string;
  start: number;
  load: Load;
  holes: Period[];
}): string[] {
  const { source, start, load, holes } = past;
  const lacking = holes.reduce((total, hole) => total + hole.end - hole.start, 0);
  const notes = [
    `The load is the ${formatDuration(load.duration)} from ${toRfc3339(start)} in ${source}.`,
  ];
  if (holes.length > 0) {
    notes.push(
      `It has no data for ${formatDuration(lacking)}, in ${count(holes.length, 'stretch', 'stretches')}; the demand before each is held through it.`,
    );
  }
  return notes;
}
