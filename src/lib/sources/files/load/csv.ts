import type { Metric } from '../../../kube/metric.ts';
import { UserError } from '../../../util/errors.ts';
import { remembered } from '../../../util/lists.ts';
import { checkLineLengths, lineNumberAt } from '../limits.ts';
import { atItsRow } from './cell-error.ts';
import { readHeader, type Header, type HeaderCell } from './header.ts';
import { headingOf, type Heading } from './heading.ts';
import { forEachRow } from './rows.ts';
import type { Column, Table } from './table.ts';
import { readTimes } from './times.ts';

const MAX_ROW_MIB = 1;

/** An empty row, a comment, or the header again, as where two exports were joined. */
function holdsNoData(cells: string[], header: Header): boolean {
  return (
    cells.every((cell) => cell === '') ||
    cells[0]?.startsWith('#') === true ||
    cells.every((cell, index) => cell === header.cells[index])
  );
}

/** A column's heading, with what a row's labels add to it. */
function labelled(column: Heading, labelColumns: HeaderCell[], cells: string[]): Heading {
  const heading = { ...column, names: [...column.names], labels: { ...column.labels } };
  for (const {
    names: [name = ''],
    index,
  } of labelColumns) {
    const cell = cells[index] ?? '';
    heading.text += ` ${cell}`;
    if (name === 'series' || name === 'metric') {
      const series = headingOf(cell);
      heading.names.push(...series.names);
      heading.unit ||= series.unit;
      Object.assign(heading.labels, series.labels);
    } else heading.labels[/pod|^name$/.test(name) ? 'pod' : name] = cell;
  }
  return heading;
}

function offsetAfterLine(text: string, line: number): number {
  let offset = 0;
  for (let passed = 0; passed < line; passed++)
    offset = text.indexOf('\n', offset) + 1 || text.length;
  return offset;
}

/** With a row for each pod, every pod gets columns of its own. */
function readColumns(text: string, header: Header, placeAt: (offset: number) => string) {
  const { timeColumns, labelColumns, valueColumns, delimiter } = header;
  const start = offsetAfterLine(text, header.line);
  const offsets: number[] = [];
  const times: string[] = [];
  const byLabels = new Map<string, Column[]>();
  const joined = (cells: string[], indexes: number[]): string =>
    indexes.length === 1
      ? (cells[indexes[0] ?? 0] ?? '')
      : indexes.map((index) => cells[index] ?? '').join(' ');
  const labelIndexes = labelColumns.map(({ index }) => index);

  forEachRow(text.slice(start), delimiter, ({ cells, offset, hasOpenQuote }) => {
    if (hasOpenQuote) {
      throw new UserError(
        `${placeAt(start + offset)}: not valid CSV`,
        'Look for a quote that is never closed.',
      );
    }
    if (holdsNoData(cells, header)) return;
    if (cells.findLastIndex(Boolean) >= header.cells.length) {
      throw new UserError(
        `${placeAt(start + offset)}: this row has ${cells.length} cells, and the header ${header.cells.length}`,
        'If the numbers have decimal commas, save the file with semicolons or quotes.',
      );
    }
    const columns = remembered(byLabels, joined(cells, labelIndexes), () =>
      valueColumns.map((each) => ({ ...labelled(each, labelColumns, cells), rows: [], cells: [] })),
    );
    valueColumns.forEach(({ index }, nth) => {
      const cell = cells[index];
      if (!cell) return;
      columns[nth]?.rows.push(times.length);
      columns[nth]?.cells.push(cell);
    });
    offsets.push(start + offset);
    times.push(joined(cells, timeColumns));
  });
  return { offsets, times, columns: [...byLabels.values()].flat(), owners: byLabels.size };
}

export function tableFromCsv(written: string, file: string, metrics: Metric[]): Table {
  checkLineLengths(file, written, MAX_ROW_MIB);
  const text = written.replace(/\r\n?/g, '\n');
  const header = readHeader(text, file, metrics);
  const placeAt = (offset: number): string => `${file}:${lineNumberAt(text, offset)}`;
  const { offsets, times, columns, owners } = readColumns(text, header, placeAt);
  if (times.length < 2) {
    throw new UserError(
      `${file} has ${times.length === 0 ? 'no rows' : 'only one row'} under its header`,
      'A load needs at least a first and a last time.',
    );
  }
  const placeOf = (row: number): string => placeAt(offsets[row] ?? 0);
  return {
    // Where the next pod's rows begin, the clock goes back without a day passing.
    ...atItsRow(placeOf, () => readTimes(times, { mayPassMidnight: owners === 1 })),
    columns,
    usualDecimalMark: header.delimiter === ';' ? ',' : '.',
    describe: (row) => ({ place: placeOf(row), time: times[row] ?? '' }),
  };
}
