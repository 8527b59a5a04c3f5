import { YAMLException } from 'js-yaml';
import { messageOf, UserError } from '../../util/errors.ts';
import { isRecord, parseJsonOrSkip } from '../../util/json.ts';
import { parseYaml } from '../text.ts';
import type { Input } from './inputs.ts';

export type Path = (string | number)[];

/** Values that aliases may add to a file. Real manifests add hundreds. */
const MAX_ALIAS_EXPANSION = 1_000_000;

/** `kubectl cluster-info dump` writes JSON lists back to back, with container logs between them. */
function asDocumentStream(text: string): string {
  const blankOut = (logs: string): string => logs.replace(/[^\n]+/g, '');
  const withoutLogs = text.includes('==== START logs for ')
    ? text.replace(/^==== START logs for [^]*?==== END logs for .*/gm, blankOut)
    : text;
  return /^\s*\{/.test(withoutLogs) ? withoutLogs.replace(/(?<=\}\s*\n)\{/g, '--- {') : withoutLogs;
}

function checkExpansion({ name }: Input, documents: unknown[]): void {
  const sizes = new Map<object, number>();
  let added = 0;
  const sizeOf = (value: unknown): number => {
    if (typeof value !== 'object' || value === null) return 1;
    const known = sizes.get(value);
    if (known !== undefined) {
      added += known;
      if (added <= MAX_ALIAS_EXPANSION) return known;
      throw new UserError(
        `${name}: its aliases expand to more than the limit of ${MAX_ALIAS_EXPANSION} values`,
        'Look for an anchor that refers to itself, or anchors nested many levels deep.',
      );
    }
    sizes.set(value, Infinity);
    const size = Object.values(value).reduce((total: number, item) => total + sizeOf(item), 1);
    sizes.set(value, size);
    return size;
  };
  sizeOf(documents);
}

/** The parsed documents of one file, which can say on which line a value stands. */
export class Documents {
  readonly values: unknown[];
  private readonly text: string;
  private located?: { values: unknown[]; lines: WeakMap<object, Map<string | number, number>> };

  constructor(readonly input: Input) {
    const json = /^\s*[{[]/.test(input.text) ? parseJsonOrSkip(input.text) : undefined;
    this.text = json === undefined ? asDocumentStream(input.text) : input.text;
    try {
      this.values = json === undefined ? parseYaml(this.text) : [json];
      if (json === undefined && /[\s[,]\*\S/.test(this.text)) checkExpansion(input, this.values);
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (/^(Name: {2,}|NAME(SPACE)? {2,})/.test(input.text)) {
        throw new UserError(
          `${input.name} is kubectl's text for people, not objects`,
          'Use the output of kubectl get -o yaml.',
        );
      }
      if (!(error instanceof YAMLException))
        throw new UserError(`${input.name}: cannot be parsed: ${messageOf(error)}`);
      const line = (error.mark as { line: number } | undefined)?.line ?? 0;
      const nearby = this.text
        .split('\n', line + 1)
        .findLastIndex((text, index) => index >= line - 3 && text.includes('{{'));
      throw this.refusal(
        nearby < 0 ? line + 1 : nearby + 1,
        `not valid YAML or JSON: ${error.reason}`,
      );
    }
  }

  /** An error at a line. A template's placeholder there is the real cause, whatever the symptom. */
  refusal(line: number, problem: string, field?: string): UserError {
    const text = this.text.split('\n', line).at(-1) ?? '';
    const where = `${this.input.name}:${line}`;
    const placeholder = /\{\{.*?(\}\}|$)|\$\{.*?\}|\$\(.*?\)/.exec(text.slice(0, 500))?.[0];
    if (!placeholder)
      return new UserError(`${where}: ${problem}`, 'Correct the file and run this again.');
    const key = field ?? /^[\s-]*([\w./-]+):/.exec(text)?.[1];
    return new UserError(
      `${where}: ${key ? `${key} is` : 'this is'} an unrendered template (${placeholder.trim()})`,
      'Render it first, for example: helm template . | kubectl hpa conflicts -f -',
    );
  }

  /** The line of the value at `path` (a document's index, then keys), or of its nearest ancestor. */
  lineOf(path: Path): number {
    // Positions slow parsing down, so the text is parsed a second time only when one is asked for.
    this.located ??= this.locate();
    let value: unknown = this.located.values;
    let line = 1;
    for (const key of path) {
      if (typeof value !== 'object' || value === null) break;
      line = this.located.lines.get(value)?.get(key) ?? line;
      value = (value as Record<string | number, unknown>)[key];
    }
    return line;
  }

  private locate() {
    const lines = new WeakMap<object, Map<string | number, number>>();
    const open: { value: unknown; line: number }[][] = [[]];
    const values = parseYaml(this.text, (event, state) => {
      if (event === 'open') return void open.push([]);
      const children = open.pop() ?? [];
      const value: unknown = state.result;
      if (isRecord(value) && !lines.has(value)) {
        const keys = new Map<string, number>();
        children.forEach((child, index) => {
          if (index % 2 === 0) keys.set(String(child.value), child.line);
        });
        lines.set(value, keys);
      } else if (Array.isArray(value) && !lines.has(value)) {
        lines.set(value, new Map(children.map((child, index) => [index, child.line])));
      }
      open.at(-1)?.push({ value, line: children[0]?.line ?? state.line + 1 });
    });
    lines.set(values, new Map(open[0]?.map((document, index) => [index, document.line])));
    return { values, lines };
  }
}
