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
