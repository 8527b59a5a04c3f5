// From the series of an answer to columns. Copies of a series are chosen among, and never added up.
import { isDeepStrictEqual } from 'node:util';
import { HOLE_INTERVALS, type Column } from '../../snapshot/scraped.ts';
import { compareText, groupBy } from '../../util/lists.ts';
import type { Period } from '../../util/period.ts';

/** One series, oldest sample first. */
export interface Row {
  labels: Partial<Record<string, string>>;
  times: Float64Array;
  values: Float64Array;
}

/** A label of the object, also where the scrape has moved it aside for one of its own. */
export function labelOf({ labels }: Row, name: string): string {
  return labels[`exported_${name}`] ?? labels[name] ?? '';
}

export function within(row: Row, { start, end }: Period): Row {
  const from = row.times.findIndex((time) => time >= start);
  const to = from < 0 ? from : row.times.findLastIndex((time) => time < end) + 1;
  return { ...row, times: row.times.subarray(from, to), values: row.values.subarray(from, to) };
}

function concatenated(parts: Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((total, { length }) => total + length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

const signatureOf = ({ labels }: Row): string => JSON.stringify(Object.entries(labels).sort());

/** The parts of each series as one, in an order that does not depend on the server's. */
export function joined(parts: Row[]): Row[] {
  return [...groupBy(parts, signatureOf)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, same]) => ({
      labels: same[0]?.labels ?? {},
      times: concatenated(same.map(({ times }) => times)),
      values: concatenated(same.map(({ values }) => values)),
    }))
    .filter(({ times }) => times.length > 0);
}

/** The usual time between two samples; undefined if no series has two. */
export function intervalOf(rows: Row[]): number | undefined {
  const [longest] = rows.toSorted((a, b) => b.times.length - a.times.length);
  const times = longest?.times ?? new Float64Array();
  const gaps = times.subarray(1).map((time, index) => time - (times[index] ?? 0));
  return gaps.sort()[gaps.length >> 1];
}

/** The times of one copy, with its silences filled from the others. Mixing an HA pair would mix their clocks. */
export function scrapeTimes([first, ...others]: Row[], interval: number): Float64Array {
  const apart = interval * 0.9;
  return others.reduce<Float64Array>((kept, { times }) => {
    let next = 0;
    const fillers = times.filter((time) => {
      while ((kept[next] ?? Infinity) < time) next++;
      return (
        (kept[next] ?? Infinity) - time > apart && time - (kept[next - 1] ?? -Infinity) > apart
      );
    });
    return concatenated([kept, fillers]).sort();
  }, first?.times ?? new Float64Array());
}

/** The usual case: one copy, which has a sample at each of these times and at no other. */
function alreadyAligned([only, ...others]: Row[], times: Float64Array): Column | undefined {
  return only && others.length === 0 && isDeepStrictEqual(only.times, times)
    ? only.values
    : undefined;
}

/** For each time, the latest sample of any copy from `behind` before it to `ahead` after it. */
export function columnOf(
  copies: Row[],
  times: Float64Array,
  behind: number,
  ahead = 0,
): Column | undefined {
  if (copies.length === 0) return undefined;
  const aligned = ahead === 0 && alreadyAligned(copies, times);
  if (aligned) return aligned;
  const column = new Float64Array(times.length).fill(NaN);
  const sampledAt = new Float64Array(times.length).fill(-Infinity);
  for (const row of copies) {
    let sample = -1;
    for (let index = 0; index < times.length; index++) {
      const time = times[index] ?? 0;
      while ((row.times[sample + 1] ?? Infinity) <= time + ahead) sample++;
      const at = sample < 0 ? -Infinity : (row.times[sample] ?? 0);
      if (at < time - behind || at <= (sampledAt[index] ?? 0)) continue;
      column[index] = row.values[sample] ?? NaN;
      sampledAt[index] = at;
    }
  }
  return column;
}

/** The same for a series that may be scraped at other moments: between two samples that differ, its value is unknown. */
export function steadyColumnOf(copies: Row[], times: Float64Array): Column | undefined {
  const aligned = alreadyAligned(copies, times);
  if (aligned) return aligned;
  const reach = HOLE_INTERVALS * (intervalOf(copies) ?? 0);
  const column = columnOf(copies, times, 0);
  for (const row of column ? copies : []) {
    let next = 0;
    for (const [index, time] of times.entries()) {
      while ((row.times[next] ?? Infinity) < time) next++;
      const isSteady = next > 0 && row.values[next] === row.values[next - 1];
      const isClose = (row.times[next] ?? Infinity) - (row.times[next - 1] ?? 0) <= reach;
      if (column && isSteady && isClose && Number.isNaN(column[index]))
        column[index] = row.values[next] ?? NaN;
    }
  }
  return column;
}

/** The sum of columns that measure different things. It has no value where none of them has. */
export function sumOf(columns: (Column | undefined)[]): Column | undefined {
  const [first, ...rest] = columns.filter((column) => column !== undefined);
  return rest.reduce<Column | undefined>(
    (total, column) =>
      total?.map((sum, index) => {
        const value = column[index] ?? NaN;
        return Number.isNaN(sum) ? value : sum + (value || 0);
      }),
    first,
  );
}
