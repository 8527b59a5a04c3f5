// Which sync a named time asks about: a rescale within it, or else the hold at its start.
import type { Settings } from '../../../decision/settings.ts';
import type { Hpa } from '../../../kube/hpa.ts';
import type { Scraped } from '../../../snapshot/scraped.ts';
import type { Period } from '../../../util/period.ts';
import { HPA, isDown, type Rescale } from '../past.ts';
import type { Frame } from '../scraped/frames.ts';
import { holdingTrial } from '../scraped/hold.ts';
import type { Trial } from '../scraped/trials.ts';
import { walk } from '../scraped/walk.ts';

/** A rescale that was due shows within this many scrapes. */
const SCRAPES_TO_SHOW = 2;

export interface FoundSync {
  frame: Frame;
  /** The count that the sync found. */
  replicas: number;
  /** Undefined if no metric had a value. */
  trial?: Trial;
  /** The scrape that has all the pods which that sync saw. */
  podsAt: number;
  /** The rescale that it made, and every one in the named time. */
  rescale?: Rescale;
  rescales: Rescale[];
  lastChange?: Rescale;
  /** The next scrapes show the same count. */
  stayed?: boolean;
}

/** Undefined if the time is in a hole. */
export function findSync(
  hpa: Hpa,
  scraped: Scraped,
  settings: Settings,
  named: Period,
  prefersRescale: boolean,
): FoundSync | undefined {
  const all: Rescale[] = [];
  const made: Omit<FoundSync, 'rescales'>[] = [];
  const mayBeWithin = ({ time, after = time }: Rescale) => time >= named.start && after < named.end;
  let hold: Omit<FoundSync, 'rescales'> | undefined;
  walk(hpa, scraped, settings, ({ frame, moment, rescales, around, index }) => {
    for (const {
      rescale,
      cause: { trial, isReproduced },
    } of rescales) {
      const { by, reason, time, after = time } = rescale;
      const needsNoMetric = reason === 'AboveMaxReplicas' || reason === 'BelowMinReplicas';
      const isExplained =
        by === HPA && reason !== 'Undetermined' && (isReproduced === true || needsNoMetric);
      if (isExplained && mayBeWithin(rescale)) {
        const replicas = trial?.trace.current ?? rescale.from ?? 0;
        made.push({
          frame,
          replicas,
          trial,
          podsAt: isDown(rescale) ? after : time,
          rescale,
          lastChange: all.at(-1),
        });
      }
      all.push(rescale);
    }
    if (!hold && moment.end > named.start && moment.start < named.end) {
      const { replicas } = moment;
      hold = {
        frame,
        replicas,
        trial: holdingTrial(index, frame, replicas, around),
        podsAt: frame.time,
        lastChange: all.at(-1),
      };
    }
  });
  // The time that history lists for a rescale is that of its scrape.
  const isListed = ({ time }: { time: number }) => time >= named.start && time < named.end;
  const meant = all.some(isListed) ? made.find(({ frame }) => isListed(frame)) : made[0];
  const found = (prefersRescale ? meant : undefined) ?? hold;
  if (!found) return undefined;
  const [then, soon] = [found.frame.time, found.frame.time + SCRAPES_TO_SHOW * scraped.interval];
  const stayed =
    !found.rescale &&
    (scraped.times.at(-1) ?? 0) >= soon &&
    !all.some(({ time, after = time }) => time > then && after < soon);
  return { ...found, stayed, rescales: all.filter(all.some(isListed) ? isListed : mayBeWithin) };
}
