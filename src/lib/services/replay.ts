import { once } from 'node:events';
import type { CommonFlags } from '../cli/flags.ts';
import { settingOverrides } from '../cli/options.ts';
import { tell } from '../cli/terminal.ts';
import { lineView } from '../cli/watch-view.ts';
import { hpaKey } from '../kube/hpa.ts';
import type { HpaObject } from '../kube/objects/hpa.ts';
import type { DecidedCase } from '../memory/case.ts';
import type { Entry } from '../snapshot/entry.ts';
import { selectHpas, type Selection } from '../snapshot/selection.ts';
import { readRecording } from '../sources/files/recording.ts';
import { Timeline } from '../timeline/timeline.ts';
import { UsageError, UserError } from '../util/errors.ts';
import type { NamedTime } from '../util/named-time.ts';
import { toRfc3339 } from '../util/time.ts';

function onlyFile({ filename = [] }: CommonFlags): string {
  const [file, ...more] = filename;
  if (file === undefined || more.length > 0)
    throw new UsageError('a recording is read alone', 'Give -f once.');
  return file;
}

/** Runs a recording through a timeline. `each` sees every entry before it is applied, and may stop there. */
export async function replay(
  file: string,
  timeline: Timeline,
  selection: Selection,
  each: (
    entry: Entry,
    apply: () => ReturnType<Timeline['apply']>,
  ) => Promise<unknown> | 'stop' | undefined,
): Promise<void> {
  const seen = new Map<string, HpaObject>();
  for await (const entry of readRecording(file, tell)) {
    if (entry.op === 'put' && entry.collection === 'hpas')
      seen.set(hpaKey(entry.item.metadata), entry.item as HpaObject);
    const next = each(entry, () => timeline.apply(entry));
    if (next === 'stop') break;
    if (next) await next;
  }
  selectHpas([...seen.values()], selection, 'in the recording');
}

/** `watch -f`: the same timeline, at once. */
export async function watchRecording(
  selection: Selection,
  flags: CommonFlags & { for?: number },
): Promise<void> {
  const view = lineView(flags);
  let end: number | undefined;
  await replay(
    onlyFile(flags),
    new Timeline({ overrides: settingOverrides(flags), narrowTo: selection }),
    selection,
    ({ time }, apply) => {
      end ??= time + (flags.for ?? Infinity);
      if (time > end) return 'stop';
      view.show(apply());
      return process.stdout.writableNeedDrain ? once(process.stdout, 'drain') : undefined;
    },
  );
}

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
  selection: Selection,
  flags: CommonFlags,
  moment: NamedTime | undefined,
) {
  const file = onlyFile(flags);
  const { first, last } = await spanOf(file);
  const { from, length } = moment?.(last) ?? { from: last, length: 1 };
  if (from > last || from + length <= first) {
    throw new UserError(
      `the recording runs from ${toRfc3339(first)} to ${toRfc3339(last)}, and ${toRfc3339(from)} is outside it`,
      'Give --at a time in that span; one without a zone is local.',
    );
  }
  const now = Math.max(from, first);
  const timeline = new Timeline({ overrides: settingOverrides(flags), narrowTo: selection });
  const look = () => ({
    snapshot: { capturedAt: now, cluster: timeline.cluster, ...timeline.store.toCollections() },
    cases: new Map(timeline.casesAt(now).map((decided) => [hpaKey(decided.hpa), decided])),
    disconnected:
      timeline.disconnectedAt !== undefined ||
      now - (timeline.time ?? now) > 3 * timeline.settings.syncPeriod + 10_000,
  });
  let state: ReturnType<typeof look> | undefined;
  const rescales = new Map<string, DecidedCase>();
  await replay(file, timeline, selection, ({ time, op }, apply) => {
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
    tell(`Nothing was being recorded at ${toRfc3339(now)}; this is the last state seen before it.`);
  for (const [key, decided] of rescales)
    tell(`${key} was rescaled at ${toRfc3339(decided.now)}; this is that decision.`);
  const cases = new Map([...state.cases, ...rescales]);
  return { snapshot: { ...state.snapshot, selected: [...cases.keys()] }, cases };
}
