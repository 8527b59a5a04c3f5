import { element, type Html } from '../html/elements.ts';
import type { Compared } from './comparison.ts';
import { TRADE_OFF_TITLE, tradeOff } from './trade-off.ts';

const [WIDTH, HEIGHT] = [560, 230];
/** The box that holds the points. The axes run a little outside it. */
const PLOT = { left: 84, right: 440, top: 16, bottom: 180, gap: 14 };
const LINE_HEIGHT = 16;

const label = (text: string, x: number, y: number, anchor: string): Html =>
  element('text', text, { x, y, 'text-anchor': anchor, 'dominant-baseline': 'middle' });

/** Four points need no script, so the page works where scripts are off, as in a mail. */
export function tradeOffSvg(specs: Compared[]): Html {
  const { points, cheapest, dearest, longest } = tradeOff(specs);
  const { left, right, top, bottom, gap } = PLOT;
  let free = 0;
  const marks = points
    .toSorted((a, b) => b.y - a.y)
    .map(({ label: name, x, y }, index) => {
      const [cx, cy] = [
        Math.round(left + x * (right - left)),
        Math.round(bottom - y * (bottom - top)),
      ];
      // Labels keep a line apart, where their points do not.
      const line = Math.min(Math.max(cy, free), bottom - (points.length - 1 - index) * LINE_HEIGHT);
      free = line + LINE_HEIGHT;
      const dot = element('circle', [], { cx, cy, r: 5 });
      return element('g', [dot, label(name, cx + 10, line, 'start')], {
        class: name.toLowerCase(),
      });
    });
  const axes = [
    element('path', [], { d: `M${left - gap} ${top - gap}V${bottom + gap}H${right + gap}` }),
    label(dearest, left - gap - 6, top, 'end'),
    label(cheapest, left - gap - 6, bottom, 'end'),
    label('0', left, bottom + 2 * gap, 'middle'),
    label('overloaded', (left + right) / 2, bottom + 2 * gap, 'middle'),
    label(longest, right, bottom + 2 * gap, 'middle'),
  ];
  const attributes = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: 'img',
    'aria-label': TRADE_OFF_TITLE,
  };
  return element('figure', [
    element('figcaption', TRADE_OFF_TITLE, { class: 'faint' }),
    element('svg', [axes, marks], attributes),
  ]);
}
