// Times as people say them, in the local zone, which is also how --since and --at read them.
import type { Period } from './period.ts';
import { DAY } from './time.ts';

export type Clock = (time: number) => string;

export const dayText: Clock = (time) => new Date(time).toDateString().slice(4, 10);
export const minuteText: Clock = (time) => new Date(time).toTimeString().slice(0, 5);
export const secondText: Clock = (time) => new Date(time).toTimeString().slice(0, 8);

/** Names the day, or the zone, only in a period in which a time of day comes round twice. */
export function clockFor({ start, end }: Period, timeOfDay = minuteText): Clock {
  const dated: Clock =
    end - start > DAY ? (time) => `${dayText(time)} ${timeOfDay(time)}` : timeOfDay;
  const isShifted = zoneText(start) !== zoneText(end) && end - start <= DAY;
  return isShifted ? (time) => `${dated(time)} ${zoneText(time)}` : dated;
}

/** UTC, or UTC+05:30. */
export function zoneText(time: number): string {
  const offset = new Date(time).toTimeString().slice(12, 17);
  return offset === '+0000' ? 'UTC' : `UTC${offset.slice(0, 3)}:${offset.slice(3)}`;
}

export function periodText({ start, end }: Period): string {
  const endDay = dayText(end) === dayText(start) ? '' : `${dayText(end)} `;
  const startZone = zoneText(start) === zoneText(end) ? '' : ` ${zoneText(start)}`;
  return `${dayText(start)} ${minuteText(start)}${startZone} to ${endDay}${minuteText(end)} ${zoneText(end)}`;
}
