// Cost against overload on the later days, for each spec.
import { formatFigure, formatSeconds } from '../../simulation/tuning/report/figures.ts';
import { AXIS_WIDTH } from '../chart.ts';
import type { Compared } from './comparison.ts';

export const TRADE_OFF_TITLE = 'Pod-hours against time overloaded, on the unseen days';

/** So that a chart without any overload still has an axis. */
const SHORTEST_AXIS = 60;

export interface TradeOff {
  /** From 0 to 1: `x` from no overload, and `y` from the cheapest. */
  points: { label: Compared['label']; x: number; y: number }[];
  cheapest: string;
  dearest: string;
  longest: string;
}

export function tradeOff(specs: Compared[]): TradeOff {
  const costs = specs.map(({ heldOut }) => heldOut.podHours);
  const [least, most] = [Math.min(...costs), Math.max(...costs)];
  const longest = Math.max(SHORTEST_AXIS, ...specs.map(({ heldOut }) => heldOut.secondsOverloaded));
  return {
    points: specs.map(({ label, heldOut }) => ({
      label,
      x: heldOut.secondsOverloaded / longest,
      y: most > least ? (heldOut.podHours - least) / (most - least) : 0,
    })),
    cheapest: formatFigure(least),
    dearest: formatFigure(most),
    longest: formatSeconds(longest),
  };
}

const HEIGHT = 6;
const LONGEST_LABEL = '● recommended'.length;

/** Each spec has a line to itself, in order of cost, so that no label covers another. */
export function tradeOffText(specs: Compared[], width: number): string[] {
  const { points, cheapest, dearest, longest } = tradeOff(specs);
  const plot = Math.max(10, Math.min(40, width - AXIS_WIDTH - LONGEST_LABEL));
  const lines = new Array<string>(HEIGHT).fill('');
  let free = 0;
  points
    .toSorted((a, b) => b.y - a.y)
    .forEach(({ label, x, y }, index) => {
      const lowest = HEIGHT - (points.length - index);
      const line = Math.min(Math.max(Math.round((1 - y) * (HEIGHT - 1)), free), lowest);
      lines[line] = `${' '.repeat(Math.round(x * (plot - 1)))}● ${label.toLowerCase()}`;
      free = line + 1;
    });
  const marks: Record<number, string> = { 0: dearest, [HEIGHT - 1]: cheapest };
  const margin = Math.max(AXIS_WIDTH - 1, dearest.length);
  return [
    ...lines.map((line, index) => {
      const mark = marks[index] ?? '';
      return `${mark.padStart(margin)}${mark ? '┤' : '│'}${line}`;
    }),
    `${' '.repeat(margin)}└${'─'.repeat(plot)}`,
    `${' '.repeat(margin)} 0${longest.padStart(plot - 1)}`,
  ];
}
