import { expect, test } from 'vitest';
import { strayCounts } from '../../src/lib/simulation/stray-counts.ts';

const MINUTE = 60_000;

/** A sample a minute, each as "current desired replicas". */
function straysIn(text) {
  const rows = text.split(', ').map((row) => row.split(' ').map(Number));
  const [current, desired, replicas] = [0, 1, 2].map((at) =>
    Float64Array.from(rows, (row) => row[at]),
  );
  const times = Float64Array.from(rows, (_, index) => index * MINUTE);
  return strayCounts({ times, interval: MINUTE, current, desired, replicas }).map(
    ({ count }) => count,
  );
}

test.each([
  ['a reset that the HPA found', '8 8 8, 2 4 4, 8 8 8', [2]],
  ['a reset before the next sync', '8 8 8, 8 8 2, 8 8 8', [2]],
  ['a reset that both show', '8 8 8, 8 8 2, 2 4 4, 8 8 8', [2]],
  ['two resets to a higher count', '3 3 3, 9 3 3, 3 3 3, 3 3 9, 3 3 3', [9, 9]],
  ['a climb of several steps', '2 2 2, 4 8 8, 16 20 20, 20 20 20', []],
  ['a rescale that one scrape shows for minutes', '4 4 4, 4 8 8, 4 8 8, 4 8 8, 8 8 8', []],
  ['a write that shows before its status', '4 4 4, 4 4 8, 8 8 8', []],
  ['steps to and from zero', '1 1 1, 1 1 0, 0 0 0, 0 0 1, 1 4 4, 4 4 0, 4 4 4', []],
])('%s', (_, text, counts) => expect(straysIn(text)).toEqual(counts));
