// By the name that -o takes.
export { renderCsv as csv } from './csv.ts';
export { renderHtml as html } from './html.ts';
export { renderMarkdown as markdown } from './markdown.ts';
export { renderText as text } from './text.ts';
