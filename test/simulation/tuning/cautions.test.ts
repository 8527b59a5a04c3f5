// Advice that would meet the goal and still do harm, or mislead.
import { expect, test } from 'vitest';
import { cpu } from '../../support/objects.js';
import {
  listFile,
  loadFile,
  service,
  targetIn,
  tuneAs,
  tuneOne,
  wave,
} from '../../support/tuning.js';

const daily = loadFile({ cpu: wave() });

test('a target stays far enough under a cpu limit to meet a spike', async () => {
  const calm = loadFile({ cpu: () => 10 });
  const template = { limits: { cpu: '1' } };
  // 100 / 70 is the last ratio of 1.4 or more.
  expect(targetIn((await tuneOne({ template }, calm)).recommended)).toBe(70);
  expect(targetIn((await tuneOne({}, calm)).recommended)).toBeGreaterThan(70);
});
