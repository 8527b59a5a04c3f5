import { expect, test, vi } from 'vitest';
import { clockFor } from '../../src/lib/util/clock.ts';
import { parsePastTime, periodOf } from '../../src/lib/util/period.ts';

test.each([
  ['22:00Z', '07:00Z', '29T08:00', '28T22:00', '29T07:00'],
  ['22:00Z', '07:00Z', '29T05:00', '28T22:00', '29T05:00'],
  ['03:00Z', '04:00Z', '29T02:00', '28T03:00', '28T04:00'],
  ['22:00Z', 'now', '29T05:00', '28T22:00', '29T05:00'],
  ['2h', '07:00Z', '29T05:00', '28T05:00', '28T07:00'],
  ['22:00Z', '2026-12-20T07:00Z', '29T05:00', '19T22:00', '20T07:00'],
])('--since %s --until %s, on the %s, is from the %s to the %s', (since, until, ...times) => {
  const [now, start, end] = times.map((time) => Date.parse(`2026-12-${time}Z`));
  expect(periodOf({ since: parsePastTime(since), until: parsePastTime(until) }, now, 0)).toEqual({
    start,
    end,
  });
});

test.each([
  ['now', '29T08:00'],
  ['2026-12-28T03:00+0545', '27T21:15'],
  ['2026-12-28 03:00 UTC+05:45', '27T21:15'],
  ['2026-12-28 03:00:00-05', '28T08:00'],
  ['2026-12-28 03:00 UTC', '28T03:00'],
  ['2026-12-28 03:00:00 +0000 UTC', '28T03:00'],
  ['03:00 gmt', '29T03:00'],
])('%s is the %s', (text, time) => {
  expect(parsePastTime(text)(Date.parse('2026-12-29T08:00Z'))).toBe(Date.parse(`2026-12-${time}Z`));
});

test.each(['2026-11-31', '2026-02-30T03:00', '25:00', '03:00 CST', '03:00+2500', '03:00pm'])(
  '%s is not a time',
  (text) => {
    expect(parsePastTime(text)).toBeUndefined();
  },
);

test('the hour that daylight saving repeats is told apart', ({ onTestFinished }) => {
  vi.stubEnv('TZ', 'America/New_York');
  onTestFinished(() => vi.unstubAllEnvs());
  const [start, end] = ['05:30', '06:30'].map((time) => Date.parse(`2026-11-01T${time}Z`));
  expect([start, end].map(clockFor({ start, end }))).toEqual([
    '01:30 UTC-04:00',
    '01:30 UTC-05:00',
  ]);
});
