import { CsvError, parse } from 'csv-parse/sync';
import { metricLabel, type Metric } from '../../../kube/metric.ts';
import { demandKey, type Load, type Series } from '../../../snapshot/load.ts';
import { UserError } from '../../../util/errors.ts';
import { listOf } from '../../../util/words.ts';
import { readAmounts } from './amounts.ts';
import { CellError, readTimes } from './times.ts';

const TIME_NAME = /^[_@]?(time|timestamp|date ?time|date|ts|t|epoch|seconds|elapsed)\b/;
/** A title or a note may stand above the header. */
const HEADER_WITHIN = 20;
const OPTIONS = {
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};

/** "CPU (cores)" and `cpu{pod="x"}` both name cpu. */
function heading(cell: string): { name: string; unit: string } {
  const [, name = cell, unit = ''] = /^(.*?)\s*[([](.*)[)\]]$/.exec(cell) ?? [];
  return { name: name.replace(/\{.*/, '').trim().toLowerCase(), unit };
}

function columnsFor({ name, container }: Metric, header: string[]): number[] {
  const find = (wanted: string) =>
    header.flatMap((cell, index) =>
      heading(cell).name.replace(/[\s-]/g, '_') === wanted.toLowerCase().replace(/[\s-]/g, '_')
        ? index
        : [],
    );
  const qualified = container === undefined ? [] : find(`${container}/${name}`);
  return qualified.length > 0 ? qualified : find(name);
}

/** The header is the first row that names a metric, under the delimiter that makes it do so. */
function findHeader(text: string, metrics: Metric[], file: string) {
  const stated = /^"?sep=(.)"?\r?\n/i.exec(text)?.[1];
  const rows = text
    .slice(0, 2 ** 16)
    .split(/\r\n|\n|\r/, HEADER_WITHIN)
    .flatMap((line, index) =>
      (stated ? [stated] : [',', ';', '\t', '|']).map((delimiter) => {
        const header = (
          parse(line, { ...OPTIONS, delimiter, skip_records_with_error: true })[0] ?? []
        ).map((cell) => cell.trim());
        return { header, delimiter, line: index + 1 };
      }),
    );
  const tables = rows.filter(({ header }) => header.filter(Boolean).length > 1);
  const found = tables.find(({ header }) =>
    metrics.some((metric) => columnsFor(metric, header).length > 0),
  );
  if (found) return found;
  const seen = (
    tables.find(({ header }) => TIME_NAME.test(heading(header[0] ?? '').name)) ?? tables[0]
  )?.header;
  throw new UserError(
    `${file} has no column named ${listOf([...new Set(metrics.map(({ name }) => name))], 9, 'or')}${
      seen
        ? `; its columns are ${listOf(
            seen.map((cell) => `"${cell.slice(0, 40)}"`),
            6,
          )}`
        : ''
    }`,
    `Start it with a header such as: time,${metrics[0]?.name ?? 'cpu'}`,
  );
}

/** A spreadsheet may keep the date and the time of day in two columns. */
function timeColumns(header: string[], taken: number[]): number[] {
  const names = header.map((cell) => heading(cell).name);
  const [date, time] = [names.indexOf('date'), names.indexOf('time')];
  if (date >= 0 && time >= 0) return [date, time];
  const named = names.findIndex((name, index) => TIME_NAME.test(name) && !taken.includes(index));
  return [named >= 0 ? named : header.findIndex((_, index) => !taken.includes(index))];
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

/** The demand in a CSV for each metric that has a column. A gap keeps the value before it. */
export function loadFromCsv(text: string, file: string, metrics: Metric[]): Load {
  const { header, delimiter, line } = findHeader(text, metrics, file);
  const wanted = metrics.flatMap((metric) => {
    const [column, another] = columnsFor(metric, header);
    if (another !== undefined)
      throw new UserError(
        `${file}:${line}: more than one column is named ${metric.name}`,
        "Keep one, with the whole workload's total.",
      );
    return column === undefined ? [] : { metric, column, cells: [] as string[] };
  });
  const timeAt = timeColumns(
    header,
    wanted.map(({ column }) => column),
  );
  const stamps: string[] = [];
  const lines: number[] = [];
  // Rows are not kept: a month of them would be most of the run's memory.
  const takeRow = (record: string[], context: { lines: number }): null => {
    const isNoise =
      record.every((cell) => cell === '') ||
      record[0]?.startsWith('#') ||
      record.every((cell, index) => cell === header[index]);
    if (isNoise) return null;
    const row = lines.push(context.lines) - 1;
    stamps.push(timeAt.map((column) => record[column]?.trim() ?? '').join(' '));
    for (const { column, cells } of wanted) cells.push(record[column]?.trim() ?? '');
    if (record.slice(header.length).some(Boolean)) {
      throw new CellError(
        row,
        `this row has ${record.length} cells, and the header ${header.length}`,
        'If the numbers have decimal commas, save the file with semicolons or quotes.',
      );
    }
    return null;
  };
  try {
    parse(text, { ...OPTIONS, delimiter, from_line: line + 1, on_record: takeRow });
    if (stamps.length < 2)
      throw new UserError(
        `${file} has ${stamps.length === 0 ? 'no rows' : 'only one row'} under its header`,
        'A load needs at least a first and a last time.',
      );
    const times = readTimes(stamps);
    const order = times.map((_, row) => row).sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0));
    const series = wanted.map(({ metric, column, cells }): [string, Series] => {
      const read = seriesOf(
        times,
        order,
        readAmounts(cells, metric.unit, heading(header[column] ?? '').unit, delimiter),
        stamps,
      );
      if (read.times.length === 0)
        throw new UserError(
          `${file}: the column for ${metricLabel(metric)} is empty`,
          'Check the query that exported it.',
        );
      return [demandKey(metric), read];
    });
    return {
      duration: (times[order.at(-1) ?? 0] ?? 0) - (times[order[0] ?? 0] ?? 0),
      series: new Map(series),
    };
  } catch (error) {
    if (error instanceof CellError)
      throw new UserError(`${file}:${lines[error.row] ?? line}: ${error.message}`, error.nextStep);
    throw error instanceof CsvError
      ? new UserError(
          `${file}: not valid CSV: ${error.message}`,
          'Look for a quote that is never closed.',
        )
      : error;
  }
}
