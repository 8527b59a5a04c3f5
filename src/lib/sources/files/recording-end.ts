import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import * as v from 'valibot';
import { timestamp } from '../../kube/objects/fields.ts';
import { parseJsonOrSkip } from '../../util/json.ts';

/** How much of the end is looked at, until it holds a whole line. */
const TAILS = [2 ** 16, 2 ** 20, 2 ** 26];

const dated = v.object({ time: timestamp });

/** The time of a recording's last whole line, without reading the rest. */
export function lastTimeIn(name: string): number | undefined {
  const file = openSync(name, 'r');
  try {
    const { size } = fstatSync(file);
    for (const tail of TAILS) {
      const bytes = Buffer.alloc(Math.min(size, tail));
      readSync(file, bytes, 0, bytes.length, size - bytes.length);
      for (const line of bytes.toString().split('\n').reverse()) {
        const value = parseJsonOrSkip(line.trim());
        if (v.is(dated, value)) return Date.parse(value.time);
      }
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}
