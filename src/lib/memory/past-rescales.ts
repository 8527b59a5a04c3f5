import { countAfter, rescaleEvents } from '../kube/last-sync.ts';
import { occurrences } from '../kube/objects/event.ts';
import type { Subject } from '../snapshot/subject.ts';
import { formatAge, SECOND, toRfc3339 } from '../util/time.ts';
import type { LastChange } from '../explain/explanation.ts';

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

function plainCause(cause: string): string {
  if (cause.includes('below Spec.MinReplicas')) return 'the count was below minReplicas';
  if (cause.includes('above Spec.MaxReplicas')) return 'the count was above maxReplicas';
  return cause
    .replace(/^All /, 'all ')
    .replace(/ (container )?resource( utilization \(percentage of request\))?/, '')
    .replace(/^(pods|external) metric /, '')
    .replace(/\((nil|&LabelSelector.*)\)/, '');
}

export function lastChangeOf(subject: Subject, now: number): LastChange | null {
  const rescale = pastRescales(subject).at(-1);
  if (!rescale) return null;
  const { at } = rescale;
  const from = rescale.guessed ? undefined : rescale.from;
  // The controller gives this reason whenever the metrics did not ask for more.
  const raisedByWindow =
    rescale.to > (rescale.from ?? Infinity) && rescale.cause?.startsWith('All metrics below');
  const stated = rescale.cause ? plainCause(rescale.cause) : null;
  const cause =
    raisedByWindow && !subject.hpa.behavior
      ? 'an earlier, higher recommendation was still in the window'
      : stated;
  // With no event, the status's count may since have been set by someone else.
  const to = cause !== null || from !== undefined ? rescale.to : null;
  const size = to === null ? '' : `${from === undefined ? '' : `${from} `}to ${to}, `;
  const why = cause === null ? ' (no event says why)' : `: ${cause}`;
  return {
    time: toRfc3339(at),
    from: from ?? null,
    to,
    cause,
    text: `${size}${formatAge(at, now)} ago${why}`,
  };
}
