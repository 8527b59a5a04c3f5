import { setTimeout as sleep } from 'node:timers/promises';

/** Holds each answer as a far server would, and finds the longest chain of requests that waited on one another. */
export function roundTripCounter(delay = 300) {
  const counter = {
    longest: 0,
    async hold() {
      const depth = counter.longest + 1;
      await sleep(delay);
      counter.longest = Math.max(counter.longest, depth);
    },
  };
  return counter;
}
