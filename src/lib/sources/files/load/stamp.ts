// One date and time, as it is written.
import { HOUR, MINUTE, SECOND } from '../../../util/time.ts';

const DATE = /(?<first>\d{1,4})(?<separator>[-/.])(?<second>\d\d?)\k<separator>(?<third>\d{1,4})/;
const CLOCK = /(?<hours>\d\d?):(?<minutes>\d\d)(?::(?<seconds>\d\d(?:[.,]\d+)?))? ?(?<half>[AP]M)?/;
const ZONE = /Z|UTC|GMT|(?<sign>[+-])(?<zoneHours>\d\d):?(?<zoneMinutes>\d\d)?/;
const STAMP = new RegExp(
  `^(?:${DATE.source}[T ,]*)?(?:${CLOCK.source})? ?(?:${ZONE.source})?$`,
  'i',
);

/** The named groups of STAMP. */
type Parts = Partial<Record<string, string>>;

function midnightOf({ first, separator, second, third }: Parts, dayFirst: boolean): number {
  // With no date, any day will do.
  if (first === undefined) return 0;
  const yearLast = dayFirst || separator === '.' ? [third, second, first] : [third, first, second];
  const inOrder = first.length === 4 ? [first, second, third] : yearLast;
  const [year = 0, month = 1, day = 1] = inOrder.map(Number);
  const midnight = new Date(Date.UTC(year < 100 ? year + 2000 : year, month - 1, day));
  return midnight.getUTCMonth() === month - 1 ? midnight.getTime() : NaN;
}

function timeOfDay({ hours = '0', minutes = '0', seconds = '0', half }: Parts): number {
  const afternoon = half?.toUpperCase() === 'PM' ? 12 : 0;
  const hour = half ? (Number(hours) % 12) + afternoon : Number(hours);
  if (hour > 24 || Number(minutes) > 59) return NaN;
  return hour * HOUR + Number(minutes) * MINUTE + Number(seconds.replace(',', '.')) * SECOND;
}

/** A time without a zone is taken as UTC: only the gaps between times matter. */
function zoneOffset({ sign, zoneHours = '0', zoneMinutes = '0' }: Parts): number {
  const offset = Number(zoneHours) * HOUR + Number(zoneMinutes) * MINUTE;
  return sign === '-' ? -offset : offset;
}

/** NaN for what is not a time, as from Date.parse. */
export function readStamp(text: string, dayFirst: boolean): number {
  const parts: Parts = STAMP.exec(text)?.groups ?? {};
  if (parts.first === undefined && parts.hours === undefined) return NaN;
  return midnightOf(parts, dayFirst) + timeOfDay(parts) - zoneOffset(parts);
}
