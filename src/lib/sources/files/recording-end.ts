import { closeSync, fstatSync, openSync } from 'node:fs';
import * as v from 'valibot';
import { timestamp } from '../../kube/objects/fields.ts';
import { parseJsonOrSkip } from '../../util/json.ts';
import { decoderFor } from '../text.ts';
import { bytesAt } from './recording-header.ts';

/** How much of the end is looked at, until it holds a whole line. */
const TAILS = [2 ** 16, 2 ** 20, 2 ** 26];

const dated = v.object({ time: timestamp });

/** The time of a recording's last whole line, without reading the rest. */
export function lastTimeIn(name: string): number | undefined {
  const file = openSync(name, 'r');
  try {
    const { size } = fstatSync(file);
    const decoder = decoderFor(bytesAt(file, 0, 4));
    for (const tail of TAILS) {
      const start = Math.max(0, size - tail);
      // UTF-16 is cut only between its two-byte units.
      const bytes = bytesAt(file, start + (start % 2), Math.min(size, tail));
      for (const line of decoder
        .decode(bytes)
        .split(/[\r\n]/)
        .reverse()) {
        const value = parseJsonOrSkip(line.trim());
        if (v.is(dated, value)) return Date.parse(value.time);
      }
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}
