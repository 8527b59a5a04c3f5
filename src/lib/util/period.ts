import { UsageError } from './errors.ts';
import { parseNamedTime } from './named-time.ts';
import { DAY, formatDuration, HOUR, parseDuration, toRfc3339 } from './time.ts';

/** A stretch of the past, in epoch milliseconds. */
export interface Period {
  start: number;
  end: number;
}

/** A time, given the one that it is counted back from. */
export type PastTime = (latest: number) => number;

const LONGEST_PERIOD = 90 * DAY;

/** 12h, 7d or 2w ago, a date, or a time as `parseNamedTime` takes it. */
export function parsePastTime(text: string): PastTime | undefined {
  const inHours = text.replace(
    /(\d+(?:\.\d+)?)([dw])/g,
    (_, amount, unit) => `${(Number(amount) * (unit === 'w' ? 7 : 1) * DAY) / HOUR}h`,
  );
  const ago = parseDuration(inHours);
  if (ago !== undefined) return (latest) => latest - ago;
  const named = parseNamedTime(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00` : text);
  return named && ((latest) => named(latest).from);
}

const isTimeOfDay = (time: PastTime, now: number): boolean =>
  time(now) === time(time(now) + 1) && time(now + 2 * DAY) > now;

/** At 05:00, 22:00 to 07:00 is this night so far, and not the one before. */
function isUnderWay(since: PastTime | undefined, until: PastTime, now: number): boolean {
  return (
    since !== undefined &&
    isTimeOfDay(since, now) &&
    isTimeOfDay(until, now) &&
    since(now) > until(now)
  );
}

/** `since` counts back from `until`, so that `--since 22:00 --until 04:00` is one night. */
export function periodOf(
  { since, until }: { since?: PastTime; until?: PastTime },
  now: number,
  usualLength: number,
): Period {
  const end = until && !isUnderWay(since, until, now) ? Math.min(until(now), now) : now;
  const start = since?.(end) ?? end - usualLength;
  if (!(end > 0)) throw new UsageError('--until is too long ago');
  if (end - start > LONGEST_PERIOD)
    throw new UsageError(`--since reaches back ${formatDuration(LONGEST_PERIOD)} at most`);
  if (start >= end) {
    throw new UsageError(
      `--since (${toRfc3339(start)}) must come before ${until ? '--until' : 'now'} (${toRfc3339(end)})`,
      'A time without a zone is local.',
    );
  }
  return { start, end };
}
