import type { ChalkInstance } from 'chalk';
import Table from 'cli-table3';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { printable } from '../util/safe-text.ts';

export interface Style {
  width: number;
  /** Whether a line that is too long would wrap on a screen; in a pipe nothing is cut. */
  terminal: boolean;
  wide: boolean;
  color: ChalkInstance;
}

/** A copy with every string made safe to print. */
export function sanitized<T>(value: T): T {
  if (typeof value === 'string') return printable(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => sanitized(item)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [printable(name), sanitized(item)]),
  ) as T;
}

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);

export function widthOf(text: string): number {
  return isAscii(text) ? text.length : stringWidth(text);
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}

export function wrap(text: string, width: number): string[] {
  return text.length <= width && isAscii(text)
    ? [text]
    : wrapAnsi(text, Math.max(width, 20), { hard: true }).split('\n');
}

export function truncate(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  return `${wrapAnsi(text, Math.max(1, width - 3), { hard: true, wordWrap: false }).split('\n')[0] ?? ''}...`;
}

export function indent(lines: string[], by: number): string[] {
  return lines.map((line) => (line === '' ? line : ' '.repeat(by) + line));
}

/** A label, with its lines hanging beside it. */
export function labelled(label: string, column: number, lines: string[]): string[] {
  return lines.map((line, index) => (pad(index === 0 ? label : '', column) + line).trimEnd());
}

export function field(
  label: string,
  column: number,
  texts: string | string[],
  { width }: Style,
): string[] {
  return labelled(
    label,
    column,
    [texts].flat().flatMap((text) => wrap(text, width - column)),
  );
}

function columnWidths(rows: string[][]): number[] {
  return (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0),
  );
}

/** Rows of one line each, padded into columns. Unlike `table`, it stays fast for thousands. */
export function columns(rows: string[][]): string[] {
  const widths = columnWidths(rows);
  return rows.map((row) =>
    row
      .map((cell, column) => pad(cell, widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** A list of HPAs. Only the last column is ever cut, and only on a screen. */
export function oneLineEach(
  header: string[],
  rows: string[][],
  isTrouble: (row: number) => boolean,
  { terminal, wide, width, color }: Style,
): string[] {
  const lines = columns([header, ...rows]);
  const limit = terminal && !wide ? Math.max(width, (lines[0]?.length ?? 0) + 10) : Infinity;
  return lines.map((line, index) =>
    isTrouble(index - 1) ? color.yellow(truncate(line, limit)) : truncate(line, limit),
  );
}

const NO_BORDERS = Object.fromEntries(
  ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
    ['', '-mid', '-left', '-right'].map((part) => [side + part, '']),
  ),
);

/** Columns as kubectl prints them. The widest are wrapped until the table fits. */
export function table(rows: string[][], width: number): string[] {
  const widths = columnWidths(rows);
  const excess = (): number => widths.reduce((total, each) => total + each + 2, -2) - width;
  if (excess() <= 0) return columns(rows);
  while (excess() > 0 && Math.max(...widths) > 20) {
    const widest = widths.indexOf(Math.max(...widths));
    widths[widest] = (widths[widest] ?? 0) - 1;
  }
  const layout = new Table({
    chars: { ...NO_BORDERS, middle: '  ' },
    style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
  });
  layout.push(
    ...rows.map((row) => row.map((cell, column) => wrap(cell, widths[column] ?? 0).join('\n'))),
  );
  return layout
    .toString()
    .split('\n')
    .map((line) => line.trimEnd());
}

/** Blocks of lines, with an empty line between those that have any. */
export function paragraphs(...blocks: string[][]): string[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index === 0 ? block : ['', ...block]));
}
