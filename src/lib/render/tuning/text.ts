import type { Tuning } from '../../simulation/tuning/report/tuning.ts';
import { printable } from '../../util/safe-text.ts';
import type { TuningList } from '../documents.ts';
import { renderFinding } from '../findings.ts';
import { renderFix } from '../fix.ts';
import {
  columns,
  field,
  indent,
  labelled,
  paragraphs,
  sanitized,
  table,
  widthOf,
  wrap,
  type Style,
} from '../layout.ts';
import { assumedText, habitsText, sectionsOf, specsOf, subtitleOf, titleOf } from './comparison.ts';
import { FLEET_HEADER, fleetNotes, fleetRow, gainText, totalText } from './fleet.ts';
import { TRADE_OFF_TITLE, tradeOffText } from './trade-off.ts';

const COLUMN = 9;

function comparison(item: Tuning, { width, color }: Style): string[][] {
  const sections = sectionsOf(item);
  if (sections.length === 0) return [];
  const specs = specsOf(item);
  const [head = '', ...body] = table(
    [
      ['', ...specs.map(({ label }) => label.toUpperCase())],
      ...sections.flatMap(({ title, rows }) => [
        [title, ...specs.map(() => '')],
        ...rows.map(([name = '', ...cells]) => [`  ${name}`, ...cells]),
      ]),
    ],
    width,
  );
  return [
    [color.dim(head), ...body],
    [...wrap(TRADE_OFF_TITLE, width).map((line) => color.dim(line)), ...tradeOffText(specs, width)],
  ];
}

function diffLines(diff: string | null, { color }: Style): string[] {
  const colors: Record<string, (text: string) => string> = { '+': color.green, '-': color.red };
  return (diff?.split('\n') ?? []).map((line) =>
    (colors[line.charAt(0)] ?? String)(printable(line)),
  );
}

function account(tuning: Tuning, style: Style): string[] {
  const { width, color, wide } = style;
  const item = sanitized(tuning);
  const { verdict, summary, findings, gain, caveats, recommended, fixSteps } = item;
  const apply = recommended ? renderFix(fixSteps, width - COLUMN + 2, style, 2) : [];
  return paragraphs(
    wrap(`${color.bold(titleOf(item))}  ${subtitleOf(item)}  ${color.bold(verdict)}`, width),
    wrap(summary, width),
    ...findings.map((finding) => renderFinding(finding, style)),
    ...comparison(item, style),
    diffLines(tuning.diff, style),
    [
      ...labelled('Apply', COLUMN - 2, apply),
      ...field('Gain', COLUMN, gain ? `At this rate it ${gainText(gain)}.` : [], style),
      ...field('Caution', COLUMN, caveats, style),
      ...field('Today', COLUMN, habitsText(item), style),
      ...field('Assumed', COLUMN, assumedText(item, wide), style),
    ],
  );
}

/** One line an HPA. On a screen too narrow for that, the change goes under its line. */
function fleet(document: TuningList, { width, terminal, wide, color }: Style): string[] {
  if (document.items.length === 0) return [];
  const header = FLEET_HEADER.map((name) => name.toUpperCase().replace(' ', '-'));
  const rows = document.items.map((item) => fleetRow(item).map(printable));
  let lines = columns([header, ...rows]);
  if (terminal && !wide && lines.some((line) => widthOf(line) > width)) {
    lines = columns([header, ...rows].map((row) => row.slice(0, -1))).flatMap((line, index) => {
      const change = rows[index - 1]?.at(-1);
      const under = change === undefined ? [] : indent(wrap(change, width - 2), 2);
      return [line, ...under.map((each) => color.dim(each))];
    });
  }
  return paragraphs(
    lines,
    [totalText(document), ...fleetNotes(document)].flatMap((text) => wrap(text, width)),
  );
}

export function renderText(document: TuningList, inFull: boolean, style: Style): string[] {
  return inFull
    ? paragraphs(...document.items.map((item) => account(item, style)))
    : fleet(document, style);
}
