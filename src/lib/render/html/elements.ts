// Pieces of a page. A string is always text; only `Html` is markup.
import escapeHtml from 'escape-html';
import { printable } from '../../util/safe-text.ts';

export interface Html {
  markup: string;
}

export type Content = string | Html | undefined | Content[];

export function markupOf(content: Content): string {
  if (Array.isArray(content)) return content.map(markupOf).join('');
  return typeof content === 'string' ? escapeHtml(printable(content)) : (content?.markup ?? '');
}

export function element(
  name: string,
  content: Content,
  attributes: Record<string, string | number> = {},
): Html {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${markupOf(String(value))}"`,
  );
  return { markup: `<${name}${written.join('')}>${markupOf(content)}</${name}>` };
}

/** The first row is the header. */
export function table([header = [], ...rows]: Content[][]): Html {
  const row = (cell: string, cells: Content[]) =>
    element(
      'tr',
      cells.map((each) => element(cell, each)),
    );
  return element('table', [
    element('thead', row('th', header)),
    element(
      'tbody',
      rows.map((cells) => row('td', cells)),
    ),
  ]);
}

export function bullets(items: Content[]): Html {
  return element(
    'ul',
    items.map((item) => element('li', item)),
  );
}

export function codeBlock(lines: string[]): Html {
  return element('pre', { markup: lines.map(markupOf).join('\n') });
}

/** For a page's script to read. With every `<` escaped, nothing in it can end the element. */
export function data(value: unknown): Html {
  return element(
    'script',
    { markup: JSON.stringify(value).replaceAll('<', '\\u003c') },
    { type: 'application/json' },
  );
}
