// Bounds on the shape of a file, past which a parser would run out of stack, memory or patience.
import { UserError } from '../../util/errors.ts';

export const MIB = 2 ** 20;
/** The API server stores no object of more than a few MiB. */
export const MAX_LINE_MIB = 16;
/** The schemas of the largest custom resources are about 40 deep. */
export const MAX_DEPTH = 200;
/** Values that aliases may add to a file. Real manifests add hundreds. */
const MAX_ALIAS_EXPANSION = 1_000_000;

export function lineTooLong(place: string, limitMiB: number): UserError {
  return new UserError(
    `${place}: this line is longer than the limit of ${limitMiB} MiB`,
    'Check that this is the right file, and that it is whole.',
  );
}

export function nestedTooDeeply(place: string): UserError {
  return new UserError(
    `${place}: it is nested deeper than the limit of ${MAX_DEPTH} levels`,
    'Check that this is the right file. Give the objects in one flat List.',
  );
}

export function lineNumberAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** Goes from line break to line break in strides of the limit, so short lines cost nothing. */
export function checkLineLengths(name: string, text: string, limitMiB: number): void {
  const limit = limitMiB * MIB;
  let start = 0;
  while (text.length - start > limit) {
    const stride = text.slice(start, start + limit + 1);
    const lastBreak = stride.includes('\n') ? stride.lastIndexOf('\n') : stride.lastIndexOf('\r');
    if (lastBreak < 0) throw lineTooLong(`${name}:${lineNumberAt(text, start)}`, limitMiB);
    start += lastBreak + 1;
  }
}

function isEscaped(text: string, offset: number): boolean {
  let backslashes = 0;
  while (text[offset - backslashes - 1] === '\\') backslashes++;
  return backslashes % 2 === 1;
}

function endOfString(text: string, start: number): number {
  let end = text.indexOf('"', start + 1);
  while (end >= 0 && isEscaped(text, end)) end = text.indexOf('"', end + 1);
  return end < 0 ? text.length : end;
}

/** Looks at the first JSON value of a text, before JSON.parse spends gigabytes on open brackets. */
export function checkJsonDepth(place: string, text: string): void {
  // Most of a dump is indentation and strings, which the engine's own searches pass over quickly.
  const punctuation = /["[\]{}]/g;
  let depth = 0;
  while (punctuation.test(text)) {
    const offset = punctuation.lastIndex - 1;
    const character = text[offset];
    if (character === '"') {
      punctuation.lastIndex = endOfString(text, offset) + 1;
      continue;
    }
    depth += character === '{' || character === '[' ? 1 : -1;
    if (depth > MAX_DEPTH) throw nestedTooDeeply(place);
    if (depth === 0) return;
  }
}

interface Extent {
  values: number;
  depth: number;
}

/** With aliases, a few lines of YAML can stand for a structure of any size and depth. */
export function checkAliases(name: string, documents: unknown[]): void {
  const extents = new Map<object, Extent>();
  let added = 0;
  const measure = (value: unknown, level: number): Extent => {
    if (typeof value !== 'object' || value === null) return { values: 1, depth: 0 };
    const known = extents.get(value);
    added += known?.values ?? 0;
    if (added > MAX_ALIAS_EXPANSION) {
      throw new UserError(
        `${name}: its aliases expand to more than the limit of ${MAX_ALIAS_EXPANSION} values`,
        'Look for an anchor that refers to itself, or anchors nested many levels deep.',
      );
    }
    if (level + (known?.depth ?? 0) > MAX_DEPTH) throw nestedTooDeeply(name);
    if (known) return known;
    // Met again before it has been measured, it contains itself.
    extents.set(value, { values: Infinity, depth: Infinity });
    const extent = { values: 1, depth: 1 };
    for (const item of Object.values(value)) {
      const inner = measure(item, level + 1);
      extent.values += inner.values;
      extent.depth = Math.max(extent.depth, inner.depth + 1);
    }
    extents.set(value, extent);
    return extent;
  };
  measure(documents, 0);
}
