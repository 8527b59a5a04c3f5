import { pad } from './layout.ts';

const BLOCKS = ' ▁▂▃▄▅▆▇█';
const EIGHTHS = 8;
export const AXIS_WIDTH = 8;

export interface Chart {
  values: (number | undefined)[];
  width: number;
  height: number;
  /** The value at the top; by default the largest. */
  top?: number;
  /** Drawn as a dotted line where no column covers it. One that changes is given for each column. */
  target?: number | (number | undefined)[];
  /** Marks a column without a value, which otherwise looks like zero. */
  hole?: string;
  label: (value: number) => string;
}

/** 25000000 as 25M, if it does not fit beside the axis. */
function shortened(mark: string): string {
  if (mark.length < AXIS_WIDTH) return mark;
  const isMilli = mark.endsWith('m');
  const amount = Number(isMilli ? mark.slice(0, -1) : mark) / (isMilli ? 1000 : 1);
  if (Number.isNaN(amount)) return `${mark.slice(0, AXIS_WIDTH - 2)}…`;
  const short = amount.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });
  return short.length < AXIS_WIDTH ? short : amount.toExponential(0);
}

/** A column chart from zero, with a labelled axis on its left. */
export function chart({ width, height, label, hole, ...rest }: Chart): string[] {
  const plotWidth = width - AXIS_WIDTH;
  const values = rest.values.slice(-plotWidth);
  const columns = values.map((value) =>
    value !== undefined && Number.isFinite(value) ? value : 0,
  );
  const targets = Array.isArray(rest.target)
    ? rest.target
    : new Array<number | undefined>(plotWidth).fill(rest.target);
  const target = targets.findLast((each) => each !== undefined);
  const top = rest.top ?? Math.max(...columns, target ?? 0);
  const rowOf = (level: number | undefined) =>
    level === undefined ? undefined : Math.min(height - 1, Math.floor((level / top) * height));
  return Array.from({ length: height }, (_, line) => {
    const row = height - 1 - line;
    const cells = Array.from({ length: plotWidth }, (_, column) => {
      if (hole && row === 0 && values[column] === undefined) return hole;
      const value = columns[column] ?? 0;
      const eighths = value > 0 ? Math.max(1, Math.round((value / top) * height * EIGHTHS)) : 0;
      const filled = Math.min(EIGHTHS, eighths - row * EIGHTHS);
      if (filled > 0) return BLOCKS.charAt(filled);
      return row === rowOf(targets[column]) ? '┄' : ' ';
    });
    let mark = '';
    if (line === 0) mark = label(top);
    else if (row === rowOf(target) && target !== undefined) mark = label(target);
    return `${shortened(mark).padStart(AXIS_WIDTH - 1)}${mark ? '┤' : '│'}${cells.join('')}`.trimEnd();
  });
}

/** Blocks of lines beside one another, each padded to `width`. */
export function sideBySide(blocks: string[][], width: number): string[] {
  const height = Math.max(...blocks.map((block) => block.length));
  return Array.from({ length: height }, (_, row) =>
    blocks
      .map((block) => pad(block[row] ?? '', width))
      .join('  ')
      .trimEnd(),
  );
}

/** The peak in each of `width` equal stretches of time, so that no spike is lost between columns. */
export function peaks(
  { times, values }: { times: ArrayLike<number>; values: ArrayLike<number> },
  duration: number,
  width: number,
): number[] {
  let index = 0;
  return Array.from({ length: width }, (_, column) => {
    const [from, to] = [(column * duration) / width, ((column + 1) * duration) / width];
    while ((times[index + 1] ?? Infinity) <= from) index++;
    let peak = values[index] ?? 0;
    for (let next = index + 1; (times[next] ?? Infinity) < to; next++)
      peak = Math.max(peak, values[next] ?? 0);
    return peak;
  });
}
