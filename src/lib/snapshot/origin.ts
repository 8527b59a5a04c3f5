/** Where an input, or an entry of the controller's memory, came from. */
export type Origin =
  /** Read in this look. */
  | 'read'
  /** Seen happening by a watch. */
  | 'observed'
  /** Taken from the HPA's status. */
  | 'reported'
  | 'assumed';

export function isFirstHand(origin: Origin): boolean {
  return origin === 'read' || origin === 'observed';
}
