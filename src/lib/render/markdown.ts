// GitHub-flavoured Markdown. Every function takes plain text, which stays text.
import { printable } from '../util/safe-text.ts';

/** What would start markup, a link or a mention, anywhere or at the start of a line. */
const MARKUP = /[\\`*_[\]<>|&~#$@]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)]/gi;

export function text(plain: string): string {
  return printable(plain).trim().replace(MARKUP, '\\$&');
}

export function heading(level: number, title: string): string[] {
  return [`${'#'.repeat(level)} ${text(title)}`];
}

export function bullets(items: string[]): string[] {
  return items.map((item) => `- ${text(item)}`);
}

/** The first row is the header. */
export function table([header = [], ...rows]: string[][]): string[] {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  return [
    line(header.map(text)),
    line(header.map(() => '---')),
    ...rows.map((row) => line(row.map(text))),
  ];
}

/** The fence is longer than any run of backticks inside. */
export function codeBlock(lines: string[], language = 'text'): string[] {
  const runs = lines.join('\n').match(/`+/g) ?? [];
  const fence = '`'.repeat(Math.max(2, ...runs.map(({ length }) => length)) + 1);
  return [fence + language, ...lines.map(printable), fence];
}
