import { HOUR, MINUTE, SECOND } from '../../../util/time.ts';
import { count } from '../../../util/words.ts';
import { CellError, checkLengths, LONGEST_CELL } from './cell-error.ts';
import type { Table } from './table.ts';

const USE_ISO = 'Write times as 2026-01-31T03:12:00Z, 2026-01-31 03:12:00 or epoch seconds.';
const DATE = /(?<first>\d{1,4})(?<separator>[-/.])(?<second>\d\d?)\k<separator>(?<third>\d{1,4})/;
const CLOCK = /(?<hours>\d\d?):(?<minutes>\d\d)(?::(?<seconds>\d\d(?:[.,]\d+)?))? ?(?<half>[AP]M)?/;
const ZONE = /Z|UTC|GMT|(?<sign>[+-])(?<zoneHours>\d\d):?(?<zoneMinutes>\d\d)?/;
const STAMP = new RegExp(
  `^(?:${DATE.source}[T ,]*)?(?:${CLOCK.source})? ?(?:${ZONE.source})?$`,
  'i',
);
const NUMBER = /^\d+([.,]\d+)?(e\+?\d+)?$/i;

type Times = Pick<Table, 'times' | 'notes'>;

/** The named groups of STAMP. */
type Parts = Partial<Record<string, string>>;

function midnightOf({ first, separator, second, third }: Parts, dayFirst: boolean): number {
  // With no date, any day will do.
  if (first === undefined) return 0;
  const yearLast = dayFirst || separator === '.' ? [third, second, first] : [third, first, second];
  const inOrder = first.length === 4 ? [first, second, third] : yearLast;
  const [year = 0, month = 1, day = 1] = inOrder.map(Number);
  const midnight = new Date(Date.UTC(year < 100 ? year + 2000 : year, month - 1, day));
  return midnight.getUTCMonth() === month - 1 ? midnight.getTime() : NaN;
}

function timeOfDay({ hours = '0', minutes = '0', seconds = '0', half }: Parts): number {
  const afternoon = half?.toUpperCase() === 'PM' ? 12 : 0;
  const hour = half ? (Number(hours) % 12) + afternoon : Number(hours);
  if (hour > 24 || Number(minutes) > 59) return NaN;
  return hour * HOUR + Number(minutes) * MINUTE + Number(seconds.replace(',', '.')) * SECOND;
}

/** A time without a zone is taken as UTC: only the gaps between times matter. */
function zoneOffset({ sign, zoneHours = '0', zoneMinutes = '0' }: Parts): number {
  const offset = Number(zoneHours) * HOUR + Number(zoneMinutes) * MINUTE;
  return sign === '-' ? -offset : offset;
}

/** NaN for what is not a time, as from Date.parse. */
function readStamp(text: string, dayFirst: boolean): number {
  const parts: Parts = STAMP.exec(text)?.groups ?? {};
  if (parts.first === undefined && parts.hours === undefined) return NaN;
  return midnightOf(parts, dayFirst) + timeOfDay(parts) - zoneOffset(parts);
}

const FINE_EPOCHS = [
  { above: 1e17, perMillisecond: 1e6 },
  { above: 1e14, perMillisecond: 1e3 },
  { above: 1e11, perMillisecond: 1 },
];

function readNumbers(cells: string[]): number[] {
  const numbers = cells.map((cell) => Number(cell.replace(',', '.')));
  const [first = 0] = numbers;
  const second = numbers.find((number) => number !== first) ?? Infinity;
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

/** A clock that goes back by less is likelier to be rows out of order than a night between two rows. */
const LEAST_STEP_BACK = 6 * HOUR;

/** Times of day with no date keep the order given: where the clock goes back, it is the next day. */
function inOrderGiven(clock: number[], cells: string[], mayPassMidnight: boolean): Times {
  let midnights = 0;
  const times = clock.map((time, row) => {
    const back = (clock[row - 1] ?? time) - time;
    if (back > 0 && (back < LEAST_STEP_BACK || !mayPassMidnight)) {
      throw new CellError(
        row,
        `"${cells[row] ?? ''}" comes after "${cells[row - 1] ?? ''}", and no date says whether it is the next day`,
        'Put the rows in order of time, or add the dates.',
      );
    }
    if (back > 0) midnights++;
    return time + midnights * 24 * HOUR;
  });
  const note = `The file's times have no date; in the order given they pass ${count(midnights, 'midnight')}.`;
  return { times, notes: midnights > 0 ? [note] : [] };
}

export function looksLikeTime(cell: string): boolean {
  if (cell.length > LONGEST_CELL) return false;
  return NUMBER.test(cell) || !isNaN(readStamp(cell, false)) || !isNaN(readStamp(cell, true));
}

/** A column of times, as milliseconds. */
export function readTimes(
  cells: string[],
  { mayPassMidnight }: { mayPassMidnight: boolean },
): Times {
  checkLengths(cells);
  if (cells.every((cell) => NUMBER.test(cell))) return { times: readNumbers(cells), notes: [] };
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
  if (/^\d\d?:/.test(cells[0] ?? '')) return inOrderGiven(times, cells, mayPassMidnight);
  const gap = (reading: number[], row: number): number => (reading[row] ?? 0) - (reading[0] ?? 0);
  const row = other ? times.findIndex((_, index) => gap(times, index) !== gap(other, index)) : -1;
  if (row >= 0)
    throw new CellError(row, `"${cells[row] ?? ''}" could be day/month or month/day`, USE_ISO);
  return { times, notes: [] };
}
