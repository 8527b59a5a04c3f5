const LOGS_START = '==== START logs for ';
const LOGS_END = '==== END logs for ';

function withoutLogs(text: string): string {
  if (!text.includes(LOGS_START)) return text;
  const lines = text.split('\n');
  let start: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.startsWith(LOGS_START)) start ??= index;
    // A log's last line may lack its line break.
    if (start !== undefined && line.includes(LOGS_END)) {
      lines.fill('', start, index + 1);
      start = undefined;
    }
  }
  return lines.join('\n');
}

/**
 * `kubectl cluster-info dump` writes JSON lists back to back, with container logs between them.
 * This makes YAML documents of them, each on the line where it was.
 */
export function asDocumentStream(text: string): string {
  const objects = withoutLogs(text);
  return /^\s*\{/.test(objects) ? objects.replace(/(\}\s*\n)\{/g, '$1--- {') : objects;
}
