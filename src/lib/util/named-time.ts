import { HOUR, MINUTE, SECOND } from './time.ts';

/** The span that a time names: 03:12 is a whole minute. `latest` dates a time of day. */
export type NamedTime = (latest: number) => { from: number; length: number };

export const NOW: NamedTime = (latest) => ({ from: latest, length: 1 });

const TIME = /^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?):(\d\d)(:\d\d)?(\.\d+)? ?(.*)$/i;
/** As RFC 3339, `date +%z`, Go and our own output write it. */
const OFFSET = /^(?:UTC|GMT)?([+-]\d\d)(?::?(\d\d))?(?: UTC)?$/i;

/** In the form that Date.parse takes, which is empty for the local zone. */
function parseZone(text: string): string | undefined {
  if (text === '') return '';
  if (/^(Z|UTC|GMT)$/i.test(text)) return 'Z';
  const [, hours, minutes = '00'] = OFFSET.exec(text) ?? [];
  return hours && `${hours}:${minutes}`;
}

/** `now`, RFC 3339, or a part of it. With no zone it is local; with no date, the last such time. */
export function parseNamedTime(text: string): NamedTime | undefined {
  if (text.toLowerCase() === 'now') return NOW;
  const [, date, hour, minute = '', second, fraction = '', rest = ''] = TIME.exec(text) ?? [];
  const zone = parseZone(rest);
  if (hour === undefined || zone === undefined) return undefined;
  const on = (day: string): number =>
    Date.parse(`${day}T${hour.padStart(2, '0')}:${minute}${second ?? ':00'}${fraction}${zone}`);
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
