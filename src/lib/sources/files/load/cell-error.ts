import { UserError } from '../../../util/errors.ts';
import { shortened } from '../../text.ts';

/** No time or amount is this long, and the patterns that read them are slow on long text. */
export const LONGEST_CELL = 100;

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

export function checkLength(cell: string, row: number): void {
  if (cell.length <= LONGEST_CELL) return;
  throw new CellError(
    row,
    `"${shortened(cell, 20)}" is longer than the limit of ${LONGEST_CELL} characters`,
    'Look for a missing delimiter or a stray quote.',
  );
}

/** Reads a column, and says where in the file a bad cell of it is. */
export function atItsRow<T>(placeOf: (row: number) => string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof CellError)) throw error;
    throw new UserError(`${placeOf(error.row)}: ${error.message}`, error.nextStep);
  }
}
