// Times in the zone that the page was written in, so that its charts agree with its text for every reader.
import type { Zone } from './chart-data.ts';

/** The date's UTC fields are what a clock in the zone showed. */
function onTheWall(zones: Zone[], time: number): { date: Date; zone: string } {
  const { offset = 0, name = 'UTC' } =
    zones.findLast(({ since }) => since <= time) ?? zones[0] ?? {};
  return { date: new Date((time + offset) * 1000), zone: name };
}

/** For uPlot, which reads a date's local fields. */
export function zonedDate(zones: Zone[], time: number): Date {
  return new Date(onTheWall(zones, time).date.toISOString().slice(0, -1));
}

/** Jan 31 03:12:00 UTC+05:30. */
export function timeText(zones: Zone[], time: number): string {
  const { date, zone } = onTheWall(zones, time);
  const [, day, month, , clock] = date.toUTCString().split(' ');
  return [month, Number(day), clock, zone].join(' ');
}
