// An HPA can be pointed at another workload, as in a blue-green release. Today's then says nothing of that time.
import { hpaKey, refText } from '../../kube/hpa.ts';
import { unique } from '../../util/lists.ts';
import { SECOND } from '../../util/time.ts';
import { HPA, type Archive } from './archive.ts';
import type { Entry } from './entry.ts';
import { readHpaFamily, type FamilyReader } from './hpa-series.ts';
import { columnOf, labelOf, type Row } from './rows.ts';

const LOOKS = 100;
const LABELS =
  'namespace,exported_namespace,horizontalpodautoscaler,scaletargetref_kind,scaletargetref_name';

const targetIn = (row: Row): string =>
  refText({ kind: labelOf(row, 'scaletargetref_kind'), name: labelOf(row, 'scaletargetref_name') });

/** Returns a function that blanks the workload's columns for those times, once they have been read. */
export async function readFormerTargets(archive: Archive, entries: Entry[]): Promise<() => void> {
  const { prometheus, period } = archive;
  const step = Math.max(SECOND, Math.ceil((period.end - period.start) / LOOKS));
  const read: FamilyReader = (selector, _, series) =>
    prometheus.stepped(`max by(${LABELS})(${selector})`, period, step, series);
  const found = await readHpaFamily(
    archive,
    read,
    entries.map(({ hpa }) => hpa),
    `${HPA}info`,
  );
  return () => {
    for (const { hpa, scraped } of entries) {
      const others = (found.get(hpaKey(hpa)) ?? []).filter(
        (row) => targetIn(row).toLowerCase() !== refText(hpa.target).toLowerCase(),
      );
      const wasOther = columnOf(others, scraped.times, step, step);
      if (!wasOther) continue;
      scraped.formerTargets = unique(others.map(targetIn));
      for (const count of ['replicas', 'ready'] as const)
        scraped[count] = scraped[count]?.map((value, index) => (wasOther[index] ? NaN : value));
    }
  };
}
