import { countAfter, rescaleEvents } from '../kube/last-sync.ts';
import { occurrences } from '../kube/objects/event.ts';
import type { Subject } from '../snapshot/subject.ts';
import { SECOND } from '../util/time.ts';

export interface PastRescale {
  at: number;
  from?: number;
  /** `from` is only the previous event's size; someone may have set the count in between. */
  guessed?: boolean;
  to: number;
  cause?: string;
}

/** How far apart two records of one rescale can be dated. */
const SAME_MOMENT = 2 * SECOND;

/** The count before a rescale, from the Deployment's own event about it. */
function countBefore({ hpa, eventsAbout }: Subject, { at, to }: PastRescale): number | undefined {
  for (const event of eventsAbout(hpa.target.kind, hpa.target.name)) {
    const from = /^Scaled \w+ replica set .* from (\d+)/.exec(event.message)?.[1];
    const matches = new RegExp(` to ${to}\\b`).test(event.message);
    if (from && matches && Math.abs(occurrences(event).last - at) <= SAME_MOMENT)
      return Number(from);
  }
  return undefined;
}

/** The HPA's rescales, oldest first, as far as events and the status still show them. */
export function pastRescales(subject: Subject): PastRescale[] {
  const last = subject.hpa.lastSync;
  const rescales: PastRescale[] = rescaleEvents(subject.events)
    .flatMap(({ to, cause, first, last: at }) =>
      first === at
        ? [{ to, cause, at }]
        : [
            { to, cause, at: first },
            { to, cause, at },
          ],
    )
    .sort((a, b) => a.at - b.at);
  const scaledAt = last?.lastScaleTime;
  if (last && scaledAt !== undefined) {
    // Events expire and are throttled; `lastScaleTime` is neither.
    const newest = rescales.at(-1);
    const recorded =
      newest &&
      scaledAt - newest.at <= SAME_MOMENT &&
      (!last.rescaled || newest.to === countAfter(last));
    if (!recorded) rescales.push({ at: scaledAt, to: countAfter(last) });
  }
  return rescales.map((rescale, index) => {
    const before = rescales[index - 1];
    const isLastSync = last?.rescaled && index === rescales.length - 1;
    // After a correction to min or max, the count came from another writer, not from the last event.
    const followsOn =
      rescale.cause && !rescale.cause.includes('Spec.M') && before?.to !== rescale.to;
    const from = isLastSync ? last.currentReplicas : countBefore(subject, rescale);
    return {
      ...rescale,
      from: from ?? (followsOn ? before?.to : undefined),
      guessed: from === undefined,
    };
  });
}
