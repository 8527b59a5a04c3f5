import { expect, test } from 'vitest';
import { chart } from '../../src/lib/render/chart.ts';

test.each([
  ['1234567', '1234567'],
  ['25000000', '25M'],
  ['12345.678', '12.3K'],
  ['2000000m', '2K'],
])('the axis label %s loses no digits as %s', (text, shown) => {
  const [top] = chart({ values: [1], width: 20, height: 2, label: () => text });
  expect(top.split('┤')[0].trim()).toBe(shown);
});
