import { setTimeout as sleep } from 'node:timers/promises';
import { METRICS_APIS } from '../../../kube/metric.ts';
import type { Delivery } from './poller.ts';

/** Polls each metrics API by itself, so that one that hangs holds up only the HPAs that use it. */
export class MetricPolls {
  private readonly running = new Set<string>();

  /** `grace` is how long a round waits for a slow API before it goes on without it. */
  constructor(private readonly grace: number) {}

  /** The APIs whose answers are still on their way. */
  get awaited(): string[] {
    return [...this.running];
  }

  /**
   * Starts `read` for each API that is not being read already. Returns a function to call when the
   * round is ready: it gives the answers so far, and sends each later one to `onLate`.
   */
  async start(
    read: (api: string) => Promise<Delivery>,
    onLate: (api: string, answer: Promise<Delivery>) => void,
  ): Promise<() => Promise<Delivery>[]> {
    const settled: Promise<Delivery>[] = [];
    let isTaken = false;
    const polls = METRICS_APIS.filter((api) => !this.running.has(api)).map(async (api) => {
      this.running.add(api);
      const answer = read(api);
      await answer.catch(() => undefined);
      this.running.delete(api);
      if (isTaken) onLate(api, answer);
      else settled.push(answer);
    });
    await Promise.race([Promise.all(polls), sleep(this.grace, undefined, { ref: false })]);
    return () => {
      isTaken = true;
      return settled;
    };
  }
}
