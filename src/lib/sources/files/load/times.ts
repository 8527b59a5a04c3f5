import { HOUR, SECOND } from '../../../util/time.ts';
import { count } from '../../../util/words.ts';
import { CellError, checkLengths, LONGEST_CELL } from './cell-error.ts';
import { readStamp } from './stamp.ts';
import type { Table } from './table.ts';

const USE_ISO = 'Write times as 2026-01-31T03:12:00Z, 2026-01-31 03:12:00 or epoch seconds.';
const NUMBER = /^\d+([.,]\d+)?(e\+?\d+)?$/i;

type Times = Pick<Table, 'times' | 'notes'>;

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
