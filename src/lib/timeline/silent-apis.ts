import { formatDuration } from '../util/time.ts';
import { watchEvent, type WatchEvent } from './events.ts';

/** The metrics APIs that have yet to answer. Their HPAs are silent meanwhile, so each long wait is told once. */
export class SilentApis {
  private readonly waits = new Map<string, { since: number; isTold: boolean }>();

  /** After a poll that began at `asked`, these had still not answered. */
  update(awaiting: string[], asked: number): void {
    for (const api of this.waits.keys()) if (!awaiting.includes(api)) this.waits.delete(api);
    for (const api of awaiting)
      if (!this.waits.has(api)) this.waits.set(api, { since: asked, isTold: false });
  }

  notices(now: number, atLeast: number): WatchEvent[] {
    return [...this.waits].flatMap(([api, wait]) => {
      if (wait.isTold || now - wait.since < atLeast) return [];
      wait.isTold = true;
      const message = `${api} has not answered a request for ${formatDuration(now - wait.since)}, so nothing can be said of the HPAs that use it.`;
      return watchEvent('Notice', now, message);
    });
  }
}
