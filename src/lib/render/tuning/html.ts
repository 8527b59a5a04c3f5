import type { Tuning } from '../../simulation/tuning/report/tuning.ts';
import type { TuningList } from '../documents.ts';
import { bullets, codeBlock, element, markupOf, table, type Content } from '../html/elements.ts';
import { page } from '../html/page.ts';
import { titleOf } from './comparison.ts';
import { FLEET_HEADER, fleetNotes, fleetRow, totalText } from './fleet.ts';
import { outlineOf, type Block } from './outline.ts';
import { tradeOffSvg } from './trade-off-svg.ts';
import style from './tuning.css?raw';

const DIFF_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'faint' };

function diffBlock(lines: string[]): Content {
  const spans = lines.map((line) =>
    markupOf(element('span', line, { class: DIFF_CLASSES[line.charAt(0)] ?? '' })),
  );
  return element('pre', { markup: spans.join('\n') });
}

function contentOf(block: Block, level: number): Content {
  switch (block.type) {
    case 'heading':
      return element(`h${level}`, block.text);
    case 'lead':
      return element('p', block.text, { class: 'lead' });
    case 'text':
      return element('p', block.text);
    case 'aside':
      return element('p', block.text, { class: 'faint' });
    case 'list':
      return bullets(block.items);
    case 'table':
      return table(block.rows);
    case 'chart':
      return tradeOffSvg(block.specs);
    case 'code':
      return block.language === 'diff' ? diffBlock(block.lines) : codeBlock(block.lines);
  }
}

function account(item: Tuning, level: number, index: number): Content {
  const verdict = element('span', item.verdict, { class: item.verdict });
  return element(
    'section',
    [
      element(`h${level}`, [`${titleOf(item)}: `, verdict]),
      outlineOf(item).map((block) => contentOf(block, level + 1)),
    ],
    { id: `hpa-${index}` },
  );
}

function linkedRow(item: Tuning, index: number): Content[] {
  const [name = '', ...cells] = fleetRow(item);
  const change = cells.pop();
  const classOf = (column: number) =>
    FLEET_HEADER[column + 1] === 'Verdict' ? item.verdict : 'unbroken';
  return [
    element('a', name, { href: `#hpa-${index}` }),
    ...cells.map((cell, column) => element('span', cell, { class: classOf(column) })),
    change,
  ];
}

export function renderHtml(document: TuningList, inFull: boolean): string[] {
  const { items } = document;
  const accounts = items.map((item, index) => account(item, inFull ? 1 : 2, index));
  if (inFull)
    return page({ title: `Tuning ${items.map(titleOf).join(', ')}`, body: accounts, style });
  const body = [
    element('h1', 'HPA review'),
    element('p', totalText(document), { class: 'lead' }),
    element('div', table([FLEET_HEADER, ...items.map(linkedRow)]), { class: 'fleet' }),
    fleetNotes(document).map((note) => element('p', note, { class: 'faint' })),
    accounts,
  ];
  return page({ title: 'HPA review', body, style });
}
