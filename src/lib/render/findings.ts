import type { Finding, Severity } from '../findings/finding.ts';
import { field, indent, labelled, wrap, type Style } from './layout.ts';

const SHELL_WORD = /(?:'[^']*'|"[^"]*"|[^\s'"])+/g;

/** Breaks a command only where a shell allows it, so that it can still be pasted. */
function wrapCommand(command: string, width: number): string[] {
  if (!/^(kubectl|helm|echo) /.test(command)) return [command];
  const lines: string[] = [];
  for (const word of command.match(SHELL_WORD) ?? []) {
    const last = lines.at(-1);
    if (last === undefined) lines.push(word);
    else if (last.length + word.length + 3 <= width) lines[lines.length - 1] = `${last} ${word}`;
    else {
      lines[lines.length - 1] = `${last} \\`;
      // JSON may hold a line break after a comma or colon, and so may the quotes around it.
      const tokens = /^'[{[][^']*'$/.test(word)
        ? word.match(/(?:"(?:\\.|[^"\\])*"|[^",:])+[,:]?|[,:]/g)
        : null;
      let line = '  ';
      for (const token of tokens ?? [word]) {
        if (line.length + token.length + 2 > width && line.trim() !== '') {
          lines.push(line);
          line = '    ';
        }
        line += token;
      }
      lines.push(line);
    }
  }
  return lines;
}

export function renderFix(fix: string, width: number, { color }: Style): string[] {
  return fix
    .split('\n')
    .flatMap((step) =>
      step.startsWith('  ')
        ? indent(wrapCommand(step.slice(2), width - 2), 2).map((line) => color.cyan(line))
        : wrap(step, width),
    );
}

function severityText(severity: Severity, { color }: Style): string {
  return { error: color.red, warning: color.yellow, info: color.dim }[severity](severity);
}

const COLUMN = 10;

export function renderFinding(finding: Finding, style: Style): string[] {
  const { severity, code, actor, message, evidence, fix, location } = finding;
  const inner = { ...style, width: style.width - 2 };
  return [
    ...wrap(`${severityText(severity, style)} ${style.color.bold(code)}  ${actor}`, style.width),
    ...indent(
      [
        ...wrap(message, inner.width),
        ...(location ? field('File', COLUMN, `${location.file}:${location.line}`, inner) : []),
        ...field('Evidence', COLUMN, evidence, inner),
        ...labelled('Fix', COLUMN, renderFix(fix, inner.width - COLUMN, style)),
      ],
      2,
    ),
  ];
}
