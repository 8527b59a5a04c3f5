import { factsOf } from '../kube/pod.ts';
import { ownActivePods, type Subject } from '../snapshot/subject.ts';
import { MINUTE, SECOND, timeOf } from '../util/time.ts';
import { count } from '../util/words.ts';

const DEFAULT_STARTUP = 30 * SECOND;

/** A pod that turned Ready later than this after its creation had been Ready before. */
export const LONGEST_START = 15 * MINUTE;

/** How long each Ready pod took to get there, by name. */
export function startupTimes(subject: Subject): [string, number][] {
  return ownActivePods(subject).flatMap((pod): [string, number][] => {
    const { name, ready, startedAt } = factsOf(pod);
    const births = [timeOf(pod.metadata.creationTimestamp), startedAt].filter(
      (time) => time !== undefined,
    );
    if (ready?.status !== 'True' || ready.since === undefined || births.length === 0) return [];
    const took = ready.since - Math.min(...births);
    return took >= 0 && took <= LONGEST_START ? [[name, took]] : [];
  });
}

export function startupFrom(
  given: number | undefined,
  measured: number[],
): { time: number; source: string } {
  if (given !== undefined) return { time: given, source: '--startup' };
  const median = measured.toSorted((a, b) => a - b)[measured.length >> 1];
  if (median === undefined) return { time: DEFAULT_STARTUP, source: 'a guess; set --startup' };
  return { time: median, source: `measured on ${count(measured.length, 'pod')}` };
}
