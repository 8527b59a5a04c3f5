import type { Tuning } from '../../simulation/tuning/report/tuning.ts';
import type { TuningList } from '../documents.ts';
import { paragraphs } from '../layout.ts';
import { bullets, codeBlock, heading, table, text } from '../markdown.ts';
import { titleOf } from './comparison.ts';
import { FLEET_HEADER, fleetNotes, fleetRow, totalText } from './fleet.ts';
import { needsAction, outlineOf, type Block } from './outline.ts';
import { TRADE_OFF_TITLE, tradeOffText } from './trade-off.ts';

const CHART_WIDTH = 80;

function linesOf(block: Block, level: number): string[] {
  switch (block.type) {
    case 'heading':
      return heading(level, block.text);
    case 'list':
      return bullets(block.items);
    case 'table':
      return table(block.rows);
    case 'chart':
      return codeBlock([TRADE_OFF_TITLE, ...tradeOffText(block.specs, CHART_WIDTH)]);
    case 'code':
      return codeBlock(block.lines, block.language);
    default:
      return [text(block.text)];
  }
}

function account(item: Tuning, level: number): string[] {
  return paragraphs(
    heading(level, `${titleOf(item)}: ${item.verdict}`),
    ...outlineOf(item).map((block) => linesOf(block, level + 1)),
  );
}

export function renderMarkdown(document: TuningList, inFull: boolean): string[] {
  const { items } = document;
  if (inFull) return paragraphs(...items.map((item) => account(item, 1)));
  return paragraphs(
    heading(1, 'HPA review'),
    [text(totalText(document))],
    table([FLEET_HEADER, ...items.map(fleetRow)]),
    ...fleetNotes(document).map((note) => [text(note)]),
    ...items.filter(needsAction).map((item) => account(item, 2)),
  );
}
