/** Where an input, or an entry of the controller's memory, came from. */
export type Origin =
  /** Read in this look. */
  | 'read'
  /** Seen happening by a watch. */
  | 'observed'
  /** Taken from the HPA's status. */
  | 'reported'
  /** Kept by Prometheus, which looks less often than the controller. */
  | 'scraped'
  | 'assumed';

export function isFirstHand(origin: Origin): boolean {
  return origin === 'read' || origin === 'observed';
}
