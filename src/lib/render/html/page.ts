import { element, markupOf, type Content } from './elements.ts';
import style from './page.css?raw';

/** The browser itself then refuses any use of the network. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

export interface Page {
  title: string;
  body: Content;
  /** Our own code, never a cluster's text. */
  style?: string;
  script?: string;
}

/** One file that needs no other, in the reader's light or dark scheme. */
export function page({ title, body, ...own }: Page): string[] {
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<link rel="icon" href="data:,">',
    markupOf(element('title', title)),
    `<style>${own.style ?? ''}${style}</style>`,
    markupOf(element('main', body)),
    ...(own.script ? [`<script>${own.script}</script>`] : []),
    '</html>',
  ];
}
