// How careful the search is. docs/tune.md gives each of these in words.
import { DAY, HOUR, MINUTE } from '../../util/time.ts';

/** The share of the load that the search sees. */
export const SEARCHED_SHARE = 2 / 3;

/** Any less, and the later part is not one whole day. */
export const SHORTEST_LOAD = 3 * DAY;

/** Values this far apart can hide a whole spike, from its start to the scale-down after it. */
export const COARSE_STEP = 15 * MINUTE;

/** A spec must also do on a rougher copy of the searched days, in each of a few stretches. */
export const ROUGH = { level: 1.1, swings: 1.1, averagedOver: HOUR, stretches: 3 };

/** Overload on other days is no worse than today's within this factor, plus this share of the time. */
export const NO_WORSE = { factor: 1.1, share: 0.0005 };

/** The same for rescales, plus this many a day. */
export const NO_BUSIER = { factor: 1.1, aDay: 2 };

/** The share of today's pod-hours that is worth a change, and that each changed field must earn. */
export const WORTH = { change: 0.03, onLaterDays: 0.02, field: 0.01 };

/** The search spends this much of a budget, and the rougher days may spend this multiple of it. */
export const BUDGET = { spent: 0.8, whenRough: 3 };

/** Pods scale up at the target plus its tolerance, which stays under this share of their capacity. */
export const FULLEST = 0.95;

/** Pods at their cpu limit ask for limit / target times as many. Any less than this is slow to meet a spike. */
export const LEAST_STEP_UP = 1.4;

/** A maximum below `least` times the peak count is raised to `raised` times it. */
export const ROOM = { least: 1.2, raised: 1.5 };

/** A maximum is the problem if it causes this much of the overload, and of the whole time.
 * To rescale as seldom as it did while capped is worth at most this multiple of the pod-hours. */
export const CAPPED = { ofOverload: 0.25, ofTime: 0.002, calmCosts: 1.25 };

/** A load is evidence for a bolder spec if it is above idle for this share of most stretches. */
export const BUSY_SHARE = 0.1;

/** Demand under this share of the load's own bursts is idle, even if it is above the minimum. */
export const IDLE_SHARE = 0.1;

/** A burst leaps from a lull to a multiple of the idle level. From `idleShare` on, a stretch that is busy mostly in bursts is no evidence. */
export const BURST = { afterIdle: 15 * MINUTE, factor: 3, within: 10 * MINUTE, idleShare: 0.25 };

/** Later days that pass this multiple of the searched peak, for this share of the time, are another load. */
export const OUTGROWN = { factor: 3, share: 0.001 };

/** Metrics that more pods do not lower decide the count if they add this share of the pod-hours. */
export const UNRESPONSIVE_SHARE = 0.1;

/** This many restarts in all, and for each pod and day, are a crash loop. */
export const CRASH_LOOP = { restarts: 20, aPodDay: 2 };

/** This many overwrites in all, and for each day, are a fight. Fewer may be a person's, and get at most a caution. */
export const FIGHT = { times: 10, aDay: 2, cautionFrom: 6 };

/** The share of the time from which being capped, throttled or overloaded is worth saying. */
export const NOTABLE_SHARE = 0.01;
