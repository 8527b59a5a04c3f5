import { SECOND } from '../../../util/time.ts';

const BEAT = 100;
/** A pause this long means that the machine was asleep. */
const OVERSLEPT = 3 * SECOND;
/** Long enough for a poll to pass a pause on, and for the news that it delayed to be in. */
const REMEMBERED_PERIODS = 2;

/** Notices when this process did not run, because it was busy, starved of cpu or asleep. */
export class Heartbeat {
  private last = 0;
  private pauses: { end: number; length: number }[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly now: () => number,
    private readonly period: number,
  ) {}

  start(onWaking: (fellAsleep: number) => void): void {
    this.last = this.now();
    this.timer = setInterval(() => {
      const [last, now] = [this.last, this.now()];
      this.last = now;
      this.pauses = this.pauses.filter(({ end }) => now - end < REMEMBERED_PERIODS * this.period);
      const length = now - last;
      if (length > Math.max(OVERSLEPT, this.period)) onWaking(last);
      else if (length > 1.5 * BEAT) this.pauses.push({ end: now, length });
    }, BEAT);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** How long recent news may have lain unread: it can come in one pause, and be read only after the next. */
  backlog(): number {
    return 2 * Math.max(0, ...this.pauses.map(({ length }) => length));
  }
}
