import { HOUR, MINUTE, SECOND } from './time.ts';

/** The span that a time names: 03:12 is a whole minute. `latest` dates a time of day. */
export type NamedTime = (latest: number) => { from: number; length: number };

const TIME = /^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?):(\d\d)(:\d\d)?(\.\d+)? ?(Z|[+-]\d\d:\d\d)?$/i;

/** RFC 3339, or a part of it. With no zone it is local; with no date, the last such time. */
export function parseNamedTime(text: string): NamedTime | undefined {
  const [, date, hour, minute = '', second, fraction = '', zone = ''] = TIME.exec(text) ?? [];
  if (hour === undefined) return undefined;
  const on = (day: string): number =>
    Date.parse(
      `${day}T${hour.padStart(2, '0')}:${minute}${second ?? ':00'}${fraction}${zone.toUpperCase()}`,
    );
  if (isNaN(on(date ?? '2000-01-01'))) return undefined;
  // Date.parse would take November 31 for December 1.
  if (date && new Date(date).toISOString().slice(0, 10) !== date) return undefined;
  const wholeUnit = second ? SECOND : MINUTE;
  const length = fraction ? 1 : wholeUnit;
  return (latest) => {
    const days = [24, 0, -24, -48].map((hours) =>
      new Date(latest + hours * HOUR).toISOString().slice(0, 10),
    );
    return {
      from: date ? on(date) : (days.map(on).find((time) => time <= latest) ?? latest),
      length,
    };
  };
}
