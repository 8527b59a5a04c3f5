import { HOUR, MINUTE, SECOND } from '../../../util/time.ts';

/** A cell that cannot be read, or can be read in two ways. `row` indexes the column's cells. */
export class CellError extends Error {
  constructor(
    readonly row: number,
    problem: string,
    readonly nextStep: string,
  ) {
    super(problem);
  }
}

const USE_ISO = 'Write times as 2026-01-31T03:12:00Z, 2026-01-31 03:12:00 or epoch seconds.';
const STAMP =
  /^(?:(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})[T ,]*)?(?:(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)?)? ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)?$/i;
const NUMBER = /^\d+([.,]\d+)?(e\+?\d+)?$/i;

/** A time without a zone is taken as UTC: only the gaps between times matter. */
function readStamp(text: string, dayFirst: boolean): number {
  const [
    ,
    a,
    separator,
    b,
    c,
    hours,
    minutes = 0,
    seconds = '0',
    half,
    zoneHours,
    zoneMinutes = 0,
  ] = STAMP.exec(text) ?? [];
  if (a === undefined && hours === undefined) return NaN;
  const yearLast = dayFirst || separator === '.' ? [c, b, a] : [c, a, b];
  const order = a?.length === 4 ? [a, b, c] : yearLast;
  const [year = 0, month = 1, day = 1] = a === undefined ? [2000] : order.map(Number);
  const hour = half
    ? (Number(hours) % 12) + (half.toUpperCase() === 'PM' ? 12 : 0)
    : Number(hours ?? 0);
  const midnight = new Date(Date.UTC(year < 100 ? year + 2000 : year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1 || hour > 24 || Number(minutes) > 59) return NaN;
  const offset = zoneHours
    ? Number(zoneHours) * 60 + (zoneHours.startsWith('-') ? -1 : 1) * Number(zoneMinutes)
    : 0;
  return (
    midnight.getTime() +
    (hour * 60 + Number(minutes) - offset) * MINUTE +
    Number(seconds.replace(',', '.')) * SECOND
  );
}

const FINE_EPOCHS = [
  { above: 1e17, perMillisecond: 1e6 },
  { above: 1e14, perMillisecond: 1e3 },
  { above: 1e11, perMillisecond: 1 },
];

function readNumbers(cells: string[]): number[] {
  const numbers = cells.map((cell) => Number(cell.replace(',', '.')));
  const [first = 0, second = Infinity] = numbers;
  if (first > 30_000 && first < 80_000 && Math.abs(second - first) < 1) {
    throw new CellError(
      0,
      `"${cells[0] ?? ''}" looks like a spreadsheet's count of days`,
      `Format the column as a date before saving. ${USE_ISO}`,
    );
  }
  // Epoch seconds, milli-, micro- or nanoseconds, by their size; small numbers are seconds from the start.
  const perMillisecond =
    FINE_EPOCHS.find(({ above }) => first > above)?.perMillisecond ?? 1 / SECOND;
  return numbers.map((number) => Math.round(number / perMillisecond));
}

/** Times of day with no date: each is taken on the day that puts it nearest the one before. */
function acrossMidnight(times: number[]): number[] {
  let previous = times[0] ?? 0;
  return times.map(
    (time) => (previous = time + Math.round((previous - time) / (24 * HOUR)) * 24 * HOUR),
  );
}

/** A column of times, as milliseconds. */
export function readTimes(cells: string[]): number[] {
  if (cells.every((cell) => NUMBER.test(cell))) return readNumbers(cells);
  const monthFirst = cells.map((cell) => readStamp(cell, false));
  const readings = /^\d\d?[-/]/.test(cells[0] ?? '')
    ? [monthFirst, cells.map((cell) => readStamp(cell, true))]
    : [monthFirst];
  const [times, other] = readings.filter((reading) => !reading.some(isNaN));
  if (!times) {
    const numeric = NUMBER.test(cells[0] ?? '');
    const row = numeric
      ? cells.findIndex((cell) => !NUMBER.test(cell))
      : Math.max(...readings.map((reading) => reading.findIndex(isNaN)));
    throw new CellError(
      row,
      `"${cells[row] ?? ''}" is not a time${row > 0 ? ' like those before it' : ''}`,
      USE_ISO,
    );
  }
  if (/^\d\d?:/.test(cells[0] ?? '')) return acrossMidnight(times);
  const gap = (reading: number[], row: number): number => (reading[row] ?? 0) - (reading[0] ?? 0);
  const row = other ? times.findIndex((_, index) => gap(times, index) !== gap(other, index)) : -1;
  if (row >= 0)
    throw new CellError(row, `"${cells[row] ?? ''}" could be day/month or month/day`, USE_ISO);
  return times;
}
