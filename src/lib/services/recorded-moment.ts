import { hpaKey } from '../kube/hpa.ts';
import type { DecidedCase } from '../memory/case.ts';
import { readRecording } from '../sources/files/recording.ts';
import { Timeline } from '../timeline/timeline.ts';
import { UserError } from '../util/errors.ts';
import type { NamedTime } from '../util/named-time.ts';
import { toRfc3339 } from '../util/time.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import { onlyFile, replay } from './replay.ts';

async function spanOf(file: string): Promise<{ first: number; last: number }> {
  let [first, last] = [Infinity, -Infinity];
  for await (const { op, time } of readRecording(file, () => undefined)) {
    if (op === 'decide') first = Math.min(first, time);
    last = Math.max(last, time);
  }
  if (first > last)
    throw new UserError(`${file} ends before its first decision`, 'Record for longer.');
  return { first, last };
}

/**
 * The recording's state at a moment, by default its last. If the HPA rescaled within the minute or
 * second that was named, that rescale is what the user is asking about.
 */
export async function recordedMoment(
  inquiry: Inquiry,
  moment: NamedTime | undefined,
  reporter: Reporter,
) {
  const { selection, overrides } = inquiry;
  const file = onlyFile(inquiry);
  const { first, last } = await spanOf(file);
  const { from, length } = moment?.(last) ?? { from: last, length: 1 };
  if (from > last || from + length <= first) {
    throw new UserError(
      `the recording runs from ${toRfc3339(first)} to ${toRfc3339(last)}, and ${toRfc3339(from)} is outside it`,
      'Give --at a time in that span; one without a zone is local.',
    );
  }
  const now = Math.max(from, first);
  const timeline = new Timeline({ overrides, narrowTo: selection });
  const look = () => ({
    snapshot: { capturedAt: now, cluster: timeline.cluster, ...timeline.store.toCollections() },
    cases: new Map(timeline.casesAt(now).map((decided) => [hpaKey(decided.hpa), decided])),
    disconnected:
      timeline.disconnectedAt !== undefined ||
      now - (timeline.time ?? now) > 3 * timeline.settings.syncPeriod + 10_000,
  });
  let state: ReturnType<typeof look> | undefined;
  const rescales = new Map<string, DecidedCase>();
  await replay(file, timeline, selection, reporter, ({ time, op }, apply) => {
    if (time > now) state ??= look();
    // A rescale is accounted for at the poll after it, which may fall beyond the named span.
    const done = time >= from + length && op === 'decide';
    for (const event of apply()) {
      const key = `${event.namespace ?? ''}/${event.name ?? ''}`;
      const decided = timeline.trackers.get(key)?.lastRescale;
      const within = decided && decided.now >= from && decided.now < from + length;
      if (event.type === 'Rescaled' && within && !rescales.has(key)) rescales.set(key, decided);
    }
    return done && state ? 'stop' : undefined;
  });
  state ??= look();
  if (state.disconnected)
    reporter.note(
      `Nothing was being recorded at ${toRfc3339(now)}; this is the last state seen before it.`,
    );
  for (const [key, decided] of rescales)
    reporter.note(`${key} was rescaled at ${toRfc3339(decided.now)}; this is that decision.`);
  const cases = new Map([...state.cases, ...rescales]);
  return { snapshot: { ...state.snapshot, selected: [...cases.keys()] }, cases };
}
