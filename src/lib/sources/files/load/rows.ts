// Splits CSV text, whose lines all end in "\n".
import Papa from 'papaparse';

// Its fast mode would first split the whole text into lines, at twice the memory.
const OPTIONS = { newline: '\n', fastMode: false } as const;

/** The parser keeps the quotes of a cell that follows a space. */
function cleaned(cell: string): string {
  const text = cell.trim();
  return text.startsWith('"') && text.endsWith('"') ? text.slice(1, -1) : text;
}

export function cellsOf(line: string, delimiter: string): string[] {
  return Papa.parse<string[]>(line, { ...OPTIONS, delimiter }).data[0]?.map(cleaned) ?? [];
}

export interface CsvRow {
  cells: string[];
  /** Where it starts in the text. */
  offset: number;
  hasOpenQuote: boolean;
}

/** One row at a time, since a month of them would be most of the memory, until `take` says to stop. */
export function forEachRow(
  text: string,
  delimiter: string,
  take: (row: CsvRow) => 'stop' | undefined,
): void {
  let offset = 0;
  Papa.parse<string[]>(text, {
    ...OPTIONS,
    delimiter,
    step({ data, errors, meta }, parser) {
      const row = { cells: data.map(cleaned), offset, hasOpenQuote: errors.length > 0 };
      if (take(row) === 'stop') parser.abort();
      offset = meta.cursor;
    },
  });
}
