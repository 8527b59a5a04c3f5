import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, LONGEST_TIMER, SECOND } from '../../util/time.ts';
import { ApiError } from './api-error.ts';

const LONGEST_SILENCE = 10 * SECOND;

export interface Watchdog {
  signal: AbortSignal;
  /** Says that some of the answer has arrived. */
  heard: () => void;
}

/**
 * How long one request may take. By default only silence is limited, since a long list on a slow link
 * is no fault. A `--request-timeout` is a total over all attempts, as in kubectl, and 0 lifts it.
 */
export class TimeLimit {
  /** Counted by the attempt, which leaves out the time that a user takes to log in. */
  private spent = 0;

  constructor(
    private readonly total: number | undefined,
    private readonly silence = LONGEST_SILENCE,
  ) {}

  /** Runs one attempt, and throws a time-out if it had to be stopped. */
  async watch<T>(attempt: (watchdog: Watchdog) => Promise<T>): Promise<T> {
    const [controller, started, allowed] = [new AbortController(), Date.now(), this.allowed()];
    const timer =
      allowed === undefined
        ? undefined
        : setTimeout(() => controller.abort(), Math.min(allowed, LONGEST_TIMER));
    const heard = (): void => {
      if (this.total === undefined) timer?.refresh();
    };
    try {
      return await attempt({ signal: controller.signal, heard });
    } catch (error) {
      if (!controller.signal.aborted) throw error;
      throw new ApiError(
        'timeout',
        `no answer within ${formatDuration(this.total ?? this.silence)}`,
      );
    } finally {
      clearTimeout(timer);
      this.spent += Date.now() - started;
    }
  }

  /** Waits before another attempt, or says that there is no time for one. */
  async pause(delay: number): Promise<boolean> {
    const allowed = this.allowed();
    if (allowed !== undefined && delay > allowed) return false;
    await sleep(delay);
    this.spent += delay;
    return true;
  }

  private allowed(): number | undefined {
    if (this.total === undefined) return this.silence;
    return this.total === 0 ? undefined : Math.max(0, this.total - this.spent);
  }
}
