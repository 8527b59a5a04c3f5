import { proposedBy, type DecidedCase } from '../memory/case.ts';
import { possibleCounts } from '../memory/extremes.ts';
import { SYNC_DELAY } from '../memory/memory.ts';
import { isWithin } from '../util/bounds.ts';
import { SECOND } from '../util/time.ts';

/** A predicted rescale is overdue after this many periods. */
const OVERDUE_PERIODS = 2.5;

/** Notices, once, that a rescale which is predicted poll after poll does not come. */
export class OverdueCheck {
  private due?: { since: number; wasSure: boolean; reported: boolean };

  reset(): void {
    this.due = undefined;
  }

  /** `wasSure`: all along, no memory within our bounds could have held it. */
  check(decided: DecidedCase): { waited: number; wasSure: boolean } | undefined {
    const { trace, memory, settings, now } = decided;
    if (trace.desired === trace.current) this.reset();
    else this.due ??= { since: now, wasSure: true, reported: false };
    if (!this.due || this.due.reported) return undefined;
    const proposed = proposedBy(decided);
    const mayHold =
      proposed &&
      !memory.isFirstSync &&
      isWithin(proposed.current, possibleCounts(memory, memory.nextSync, proposed));
    const waited = now - this.due.since;
    // The first sync that is due may still be on the near side of a window's end.
    if (mayHold && waited > settings.syncPeriod + SYNC_DELAY) this.due.wasSure = false;
    if (waited <= OVERDUE_PERIODS * settings.syncPeriod + SECOND) return undefined;
    this.due.reported = true;
    return { waited, wasSure: this.due.wasSure };
  }
}
