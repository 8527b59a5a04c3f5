import type { Metric } from '../../../kube/metric.ts';
import { UserError } from '../../../util/errors.ts';
import { looksLikeAmount } from './amounts.ts';
import { headingOf, namedAfter, type Heading } from './heading.ts';
import { cellsOf } from './rows.ts';
import { looksLikeTime } from './times.ts';

const TIME_NAME = /^[_@]?(time|timestamp|date ?time|date|ts|t|epoch|seconds|elapsed)\b/;
/** Columns that say whose row it is. */
const LABEL_NAME =
  /^(pod([ _]?name)?|name|instance|container|namespace|cluster([ _]?(name|id))?|prometheus_replica|series|metric)$/;
/** The row numbers that pandas writes, InfluxDB's table numbers, and counts of pods. */
const NOT_DEMAND = /^(unnamed: 0|index|table|replicas|pods)?$/;
const DELIMITERS = [',', ';', '\t', '|'];
/** A title or a note may stand above the header. */
const HEADER_WITHIN_LINES = 20;
const HEADER_WITHIN_CHARACTERS = 2 ** 20;

interface Row {
  cells: string[];
  delimiter: string;
  /** 0 for the header of a file that has none. */
  line: number;
}

export interface HeaderCell extends Heading {
  index: number;
}

export interface Header extends Row {
  timeColumns: number[];
  labelColumns: HeaderCell[];
  valueColumns: HeaderCell[];
}

const headingsOf = ({ cells }: Row): HeaderCell[] =>
  cells.map((cell, index) => ({ ...headingOf(cell), index }));

const isNamed =
  (pattern: RegExp) =>
  ({ names: [name = ''] }: Heading): boolean =>
    pattern.test(name);

/** The first lines, each split in every way that gives it several cells. */
function firstRows(text: string): Row[] {
  const stated = /^"?sep=(.)"?\n/i.exec(text)?.[1];
  const lines = text.slice(0, HEADER_WITHIN_CHARACTERS).split('\n', HEADER_WITHIN_LINES);
  const rows = lines.flatMap((line, index) =>
    (stated ? [stated] : DELIMITERS).map((delimiter) => ({
      cells: cellsOf(line, delimiter),
      delimiter,
      line: index + 1,
    })),
  );
  return rows.filter(({ cells }) => cells.length > 1 && cells.some(Boolean));
}

function holdsData({ cells }: Row): boolean {
  const time = cells.findIndex(looksLikeTime);
  return time >= 0 && cells.some((cell, index) => index !== time && looksLikeAmount(cell));
}

/** The first row that names a metric, else the last before the data, under the delimiter that makes it so. */
function headerRow(text: string, file: string, metrics: Metric[]): Row {
  const rows = firstRows(text);
  const data = rows.find(holdsData);
  const above = rows.filter(
    ({ line, delimiter }) => !data || (line < data.line && delimiter === data.delimiter),
  );
  const header =
    above.find(
      (row) =>
        row.cells.filter(Boolean).length > 1 &&
        metrics.some((metric) => namedAfter(metric, headingsOf(row)).length > 0),
    ) ??
    above.findLast((row) => headingsOf(row).some(isNamed(TIME_NAME))) ??
    (data && above.at(-1));
  if (header) return header;
  if (data?.cells.length === 2) return { ...data, cells: ['time', 'value'], line: data.line - 1 };
  throw new UserError(
    `${file} has no header that names a time and a value`,
    `Start a CSV with a header such as "time,${metrics[0]?.name ?? 'cpu'}". Prometheus's JSON must have nothing before it.`,
  );
}

/** A spreadsheet may keep the date and the time of day in two columns. */
function timeColumnsOf(free: HeaderCell[]): HeaderCell[] {
  const [date, time] = [/^date$/, /^time$/].map((name) => free.find(isNamed(name)));
  if (date && time) return [date, time];
  const named = free.find(isNamed(TIME_NAME));
  return named ? [named] : free.slice(0, 1);
}

/** The text has only "\n" for line ends. */
export function readHeader(text: string, file: string, metrics: Metric[]): Header {
  const row = headerRow(text, file, metrics);
  const headings = headingsOf(row);
  const byMetric = metrics.map((metric) => namedAfter(metric, headings));
  const named = new Set(byMetric.flat());
  const others = headings.filter((heading) => !named.has(heading));
  const labelColumns = others.filter(isNamed(LABEL_NAME));
  const times = timeColumnsOf(others.filter((heading) => !labelColumns.includes(heading)));
  const mayHoldDemand = (heading: HeaderCell): boolean =>
    !times.includes(heading) &&
    !labelColumns.includes(heading) &&
    (named.has(heading) || !NOT_DEMAND.test(heading.text.toLowerCase()));
  return {
    ...row,
    timeColumns: times.map(({ index }) => index),
    labelColumns,
    valueColumns: byMetric.every((found) => found.length > 0)
      ? [...named]
      : headings.filter(mayHoldDemand),
  };
}
