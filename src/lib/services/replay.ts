import { hpaKey } from '../kube/hpa.ts';
import type { HpaObject } from '../kube/objects/hpa.ts';
import type { Entry } from '../snapshot/entry.ts';
import { isSelected, selectHpas, type Selection } from '../snapshot/selection.ts';
import { readRecording } from '../sources/files/recording.ts';
import type { WatchEvent } from '../timeline/events.ts';
import { Timeline } from '../timeline/timeline.ts';
import { UsageError } from '../util/errors.ts';
import type { Inquiry, Reporter } from './inquiry.ts';

export function onlyFile({ files = [] }: Inquiry): string {
  const [file, ...more] = files;
  if (file === undefined || more.length > 0)
    throw new UsageError('a recording is read alone', 'Give -f once.');
  return file;
}

/** Runs a recording through a timeline. `each` sees every entry before it is applied, and may stop there. */
export async function replay(
  file: string,
  timeline: Timeline,
  selection: Selection,
  { note }: Reporter,
  each: (entry: Entry, apply: () => WatchEvent[]) => Promise<unknown> | 'stop' | undefined,
): Promise<void> {
  const seen = new Map<string, HpaObject>();
  let recorded: Selection | undefined;
  for await (const entry of readRecording(file, note)) {
    if (entry.op === 'start') recorded = entry.selection;
    // A neighbour of the watched HPAs is in the recording too, without its pods and metrics.
    const hpa =
      entry.op === 'put' && entry.collection === 'hpas' ? (entry.item as HpaObject) : undefined;
    if (hpa && recorded && isSelected(hpa, recorded)) seen.set(hpaKey(hpa.metadata), hpa);
    const next = each(entry, () => timeline.apply(entry).events);
    if (next === 'stop') break;
    if (next) await next;
  }
  selectHpas([...seen.values()], selection, 'in the recording');
}

/** A recording's events, as the live watch gave them. `show` may ask to be waited for. */
export async function watchRecording(
  inquiry: Inquiry,
  duration: number | undefined,
  reporter: Reporter,
  show: (events: WatchEvent[]) => Promise<unknown> | undefined,
): Promise<void> {
  const { selection, overrides } = inquiry;
  const timeline = new Timeline({ overrides, narrowTo: selection });
  let start: number | undefined;
  let polls = 0;
  await replay(onlyFile(inquiry), timeline, selection, reporter, ({ time, op }, apply) => {
    start ??= time;
    if (op === 'decide') polls++;
    return duration !== undefined && time - start > duration ? 'stop' : show(apply());
  });
  await show(timeline.finish());
  if (polls === 0) reporter.note('The replay ended before the first decision.');
}
