import type { Case } from '../memory/case.ts';
import { aboutList, aboutMetric, type Gap } from '../snapshot/gap.ts';
import { unique } from '../util/lists.ts';

/** Reading stops at the first gap, so the permissions for the later steps are named too. */
export function permissionsFor(gaps: Gap[], subject: Case): string[] {
  const denied = gaps.filter(({ cause }) => cause === 'Forbidden');
  if (denied.length === 0) return [];
  const { store, hpa } = subject;
  const others = [
    aboutList('pods'),
    aboutList('events'),
    ...hpa.metrics.map((metric) => aboutMetric(metric, subject.scale?.selector ?? '')),
  ].flatMap((about) => store.gap(hpa.namespace, about) ?? []);
  return unique([...denied, ...others].flatMap(({ permission }) => permission ?? []));
}
