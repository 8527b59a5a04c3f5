import { ALARMS, type WatchEvent } from './events.ts';

/** The counts behind the closing summary. */
export class Tally {
  readonly rescales = new Map<string, number>();
  readonly alarms = new Map<string, number>();

  add(event: WatchEvent): void {
    const bump = (map: Map<string, number>, key: string) => map.set(key, (map.get(key) ?? 0) + 1);
    if (event.type === 'Rescaled') bump(this.rescales, event.by === 'hpa' ? 'the HPA' : event.by);
    else if (ALARMS.includes(event.type))
      bump(this.alarms, event.type === 'Finding' ? event.finding.code : event.type);
  }
}
