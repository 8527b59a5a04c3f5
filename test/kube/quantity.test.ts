import { expect, test } from 'vitest';
import { formatAmount, isQuantity, toMilli } from '../../src/lib/kube/quantity.ts';

test.each([
  ['499000001n', 500n],
  ['1.5Gi', 1536n * 1024n * 1024n * 1000n],
  ['.5', 500n],
  ['12e3', 12_000_000n],
  ['1E', 10n ** 21n],
  ['1e-7', 1n],
  ['9007199254740993m', 2n ** 53n + 1n],
  ['-1500u', -2n],
])('%s is %s milli-units', (text, milli) => expect(toMilli(text)).toBe(milli));

test.each(['', '.', 'm', '1K', '1mi', '1 Gi', '1e999999', '0x10'])('"%s" is no quantity', (text) =>
  expect(isQuantity(text)).toBe(false),
);

test.each([
  [171502796800n, 'bytes', undefined, '163.6Mi'],
  [171502796800n, 'bytes', 'down', '163.5Mi'],
  [100n * 2n ** 20n * 1000n, 'bytes', undefined, '100Mi'],
  [1334n, 'plain', undefined, '1.33'],
  [1334n, 'plain', 'up', '1.34'],
  [100_000n, 'plain', undefined, '100'],
  [4n, 'plain', undefined, '0.004'],
  [0n, 'bytes', undefined, '0'],
])('%s in %s, rounded %s, reads %s', (value, unit, rounding, text) =>
  expect(formatAmount(value, unit, rounding)).toBe(text),
);
