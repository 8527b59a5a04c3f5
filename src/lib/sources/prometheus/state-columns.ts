// The columns that come from the series of the HPAs and their workloads.
import { hpaKey } from '../../kube/hpa.ts';
import type { Scraped } from '../../snapshot/scraped.ts';
import { HPA, type Archive } from './archive.ts';
import { noteMissing, type Reading } from './entry.ts';
import {
  CONDITION,
  metricsOf,
  readHpaFamily,
  REPORTED,
  TARGET,
  type FamilyReader,
} from './hpa-series.ts';
import { columnOf, labelOf, steadyColumnOf, type Row } from './rows.ts';
import { familyOf, readCount, type Count } from './workload-series.ts';

/** A sample of the same scrape, or where a querier has mixed two replicas, of the one just before. */
const ofSameScrape =
  ({ times, interval }: Scraped) =>
  (copies: Row[]) =>
    columnOf(copies, times, 0.9 * interval);

export async function readStates(
  archive: Archive,
  read: FamilyReader,
  { entries, probeAt, loadStep }: Reading,
): Promise<void> {
  const isLoad = loadStep !== undefined;
  const hpas = entries.map(({ hpa }) => hpa);
  const family = (name: string, matchers?: string[]) =>
    readHpaFamily(archive, read, hpas, name, matchers);
  const fill = async (field: 'min' | 'max' | 'current', suffix: string) => {
    const found = await family(HPA + suffix);
    for (const { hpa, scraped } of entries) {
      scraped[field] = ofSameScrape(scraped)(found.get(hpaKey(hpa)) ?? []);
      if (!scraped[field]) noteMissing(scraped, HPA + suffix);
    }
  };
  const fillConditions = async () => {
    const found = await family(CONDITION, [
      'condition=~"AbleToScale|ScalingLimited|ScalingActive"',
      'status="true"',
    ]);
    for (const { hpa, scraped } of entries) {
      const rows = found.get(hpaKey(hpa)) ?? [];
      const of = (type: string) =>
        ofSameScrape(scraped)(rows.filter((row) => labelOf(row, 'condition') === type));
      Object.assign(scraped, {
        able: of('AbleToScale'),
        limited: of('ScalingLimited'),
        active: of('ScalingActive'),
      });
      if (rows.length === 0) noteMissing(scraped, CONDITION);
    }
  };
  const fillMetrics = async () => {
    const [targets, reported] = await Promise.all([
      isLoad ? undefined : family(TARGET),
      family(REPORTED),
    ]);
    for (const { hpa, scraped } of entries) {
      const [own = [], levels = []] = [targets?.get(hpaKey(hpa)), reported.get(hpaKey(hpa))];
      scraped.metrics = metricsOf(hpa, own, levels, ofSameScrape(scraped));
      if (targets && own.length === 0) noteMissing(scraped, TARGET);
      if (levels.length === 0) noteMissing(scraped, REPORTED);
    }
  };
  const fillCount = async (count: Count) => {
    const rowsOf = await readCount(archive, read, hpas, count, probeAt);
    for (const { hpa, scraped } of entries) {
      const rows = rowsOf(hpa);
      scraped[count] =
        count === 'replicas' ? steadyColumnOf(rows, scraped.times) : ofSameScrape(scraped)(rows);
      if (count === 'replicas' && rows.length === 0) noteMissing(scraped, familyOf(hpa, count));
    }
  };
  await Promise.all([
    ...(isLoad
      ? []
      : [fill('min', 'spec_min_replicas'), fill('max', 'spec_max_replicas'), fillConditions()]),
    fill('current', 'status_current_replicas'),
    fillCount('replicas'),
    fillMetrics(),
    fillCount('ready'),
  ]);
}
