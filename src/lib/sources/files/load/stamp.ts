// One date and time, as it is written.
import { HOUR, MINUTE, SECOND } from '../../../util/time.ts';

const IN_NUMBERS = /\d{1,4}(?:-\d\d?-|\/\d\d?\/|\.\d\d?\.)\d{1,4}/;
const WEEKDAY = /(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /;
const MONTH = /(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*/i;
const IN_WORDS = `(?:${WEEKDAY.source})?(?:${MONTH.source} \\d\\d?,? |\\d\\d?[ -]${MONTH.source}[ -])\\d{4}`;
const CLOCK = /(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)?/;
/** A browser writes `GMT+0100 (Central European Standard Time)`. */
const ZONE = /(?:Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?(?: \([a-z ]+\))?/;
// Named groups would cost more than all the rest of reading a long load.
const STAMP = new RegExp(
  `^(?:(${IN_NUMBERS.source}|${IN_WORDS})[T ,@]*)?(?:${CLOCK.source})? ?${ZONE.source}$`,
  'i',
);

function midnightOf(date: string, dayFirst: boolean): number {
  if (MONTH.test(date)) return Date.parse(`${date} UTC`);
  const [first = '', second, third] = date.split(/\D/);
  const yearLast = dayFirst || date.includes('.') ? [third, second, first] : [third, first, second];
  const inOrder = first.length === 4 ? [first, second, third] : yearLast;
  const [year = 0, month = 1, day = 1] = inOrder.map(Number);
  const midnight = new Date(Date.UTC(year < 100 ? year + 2000 : year, month - 1, day));
  return midnight.getUTCMonth() === month - 1 ? midnight.getTime() : NaN;
}

function timeOfDay(hours = '0', minutes = '0', seconds = '0', half?: string): number {
  const afternoon = half?.toUpperCase() === 'PM' ? 12 : 0;
  const hour = half ? (Number(hours) % 12) + afternoon : Number(hours);
  if (hour > 24 || Number(minutes) > 59) return NaN;
  return hour * HOUR + Number(minutes) * MINUTE + Number(seconds.replace(',', '.')) * SECOND;
}

/** A time without a zone is taken as UTC: only the gaps between times matter. */
function zoneOffset(sign?: string, hours = '0', minutes = '0'): number {
  const offset = Number(hours) * HOUR + Number(minutes) * MINUTE;
  return sign === '-' ? -offset : offset;
}

/** It gives NaN for what is not a time, as Date.parse does. */
export function stampReader({ dayFirst }: { dayFirst: boolean }): (text: string) => number {
  // Most rows have the date of the row before. With no date, any day will do.
  let day: { date?: string; midnight: number } = { midnight: 0 };
  return (text) => {
    const [, date, hours, minutes, seconds, half, sign, zoneHours, zoneMinutes] =
      STAMP.exec(text) ?? [];
    if (date === undefined && hours === undefined) return NaN;
    if (date !== day.date) day = { date, midnight: date ? midnightOf(date, dayFirst) : 0 };
    const clock = timeOfDay(hours, minutes, seconds, half);
    return day.midnight + clock - zoneOffset(sign, zoneHours, zoneMinutes);
  };
}
