import { CsvError, parse } from 'csv-parse/sync';
import { metricLabel, type Metric } from '../../../kube/metric.ts';
import { demandKey, type Load, type Series } from '../../../snapshot/load.ts';
import { UserError } from '../../../util/errors.ts';
import { shortened } from '../../text.ts';
import { checkLineLengths } from '../limits.ts';
import { readAmounts } from './amounts.ts';
import { CellError } from './cell-error.ts';
import { CSV_OPTIONS, readHeader, type Header } from './header.ts';
import { readTimes } from './times.ts';

const MAX_ROW_MIB = 1;
/** No time or amount is this long, and the patterns that read them are slow on long text. */
const LONGEST_CELL = 100;

/** The cells that are needed. Whole rows are not kept: a month of them would be most of the memory. */
interface Table {
  /** The line in the file of each row. */
  lines: number[];
  times: string[];
  /** In the order of the header's metric columns. */
  amounts: string[][];
}

/** An empty row, a comment, or the header again, as where two exports were joined. */
function holdsNoData(record: string[], header: Header): boolean {
  return (
    record.every((cell) => cell === '') ||
    record[0]?.startsWith('#') === true ||
    record.every((cell, index) => cell === header.cells[index])
  );
}

function readTable(text: string, file: string, header: Header): Table {
  const table: Table = { lines: [], times: [], amounts: header.metricColumns.map(() => []) };
  const takeRow = (record: string[], { lines: line }: { lines: number }): null => {
    if (holdsNoData(record, header)) return null;
    if (record.slice(header.cells.length).some(Boolean)) {
      throw new UserError(
        `${file}:${line}: this row has ${record.length} cells, and the header ${header.cells.length}`,
        'If the numbers have decimal commas, save the file with semicolons or quotes.',
      );
    }
    const cellAt = (index: number): string => {
      const cell = record[index]?.trim() ?? '';
      if (cell.length <= LONGEST_CELL) return cell;
      throw new UserError(
        `${file}:${line}: "${shortened(cell, 20)}" is longer than the limit of ${LONGEST_CELL} characters`,
        'Look for a missing delimiter or a stray quote.',
      );
    };
    table.lines.push(line);
    table.times.push(header.timeColumns.map(cellAt).join(' '));
    header.metricColumns.forEach(({ index }, nth) => table.amounts[nth]?.push(cellAt(index)));
    return null;
  };
  try {
    const { delimiter, line } = header;
    parse(text, { ...CSV_OPTIONS, delimiter, from_line: line + 1, on_record: takeRow });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new UserError(
      `${file}: not valid CSV: ${shortened(error.message, 200)}`,
      'Look for a quote that is never closed.',
    );
  }
  return table;
}

function seriesOf(
  times: number[],
  order: number[],
  values: (number | undefined)[],
  cells: string[],
): Series {
  const series: Series = { times: [], values: [] };
  const start = times[order[0] ?? 0] ?? 0;
  for (const row of order) {
    const [time, value] = [(times[row] ?? 0) - start, values[row]];
    if (value === undefined) continue;
    if (time === series.times.at(-1) && value !== series.values.at(-1)) {
      throw new CellError(
        row,
        `the time "${cells[row] ?? ''}" comes twice, with different values`,
        'Export one series for the whole workload, in UTC and with seconds.',
      );
    }
    series.times.push(time);
    series.values.push(value);
  }
  return series;
}

function loadOf(table: Table, file: string, header: Header): Load {
  const times = readTimes(table.times);
  const timeOf = (row = 0): number => times[row] ?? 0;
  const order = times.map((_, row) => row).sort((a, b) => timeOf(a) - timeOf(b));
  const series = header.metricColumns.map(({ metric, unit }, nth): [string, Series] => {
    const amounts = readAmounts(table.amounts[nth] ?? [], metric.unit, unit, header.delimiter);
    const read = seriesOf(times, order, amounts, table.times);
    if (read.times.length > 0) return [demandKey(metric), read];
    throw new UserError(
      `${file}: the column for ${metricLabel(metric)} is empty`,
      'Check the query that exported it.',
    );
  });
  return { duration: timeOf(order.at(-1)) - timeOf(order[0]), series: new Map(series) };
}

/** The demand in a CSV for each metric that has a column. A gap keeps the value before it. */
export function loadFromCsv(text: string, file: string, metrics: Metric[]): Load {
  checkLineLengths(file, text, MAX_ROW_MIB);
  const header = readHeader(text, file, metrics);
  const table = readTable(text, file, header);
  if (table.lines.length < 2) {
    throw new UserError(
      `${file} has ${table.lines.length === 0 ? 'no rows' : 'only one row'} under its header`,
      'A load needs at least a first and a last time.',
    );
  }
  try {
    return loadOf(table, file, header);
  } catch (error) {
    if (!(error instanceof CellError)) throw error;
    const line = table.lines[error.row] ?? header.line;
    throw new UserError(`${file}:${line}: ${error.message}`, error.nextStep);
  }
}
