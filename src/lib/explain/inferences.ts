import { longestPeriod } from '../decision/history.ts';
import { windowOf } from '../decision/settings.ts';
import { refText } from '../kube/hpa.ts';
import type { Case } from '../memory/case.ts';
import { aboutList, aboutMetric, POD_METRICS, type Gap } from '../snapshot/gap.ts';
import { unique } from '../util/lists.ts';
import { withoutPeriod } from '../util/words.ts';

function nameOfGap({ about }: Gap, { hpa }: Case): string {
  if (about.type === 'Target') return refText(hpa.target);
  if (about.type === 'Metric') return `the metric ${about.name}`;
  return about.type === 'List' && about.resource === POD_METRICS ? 'the pod metrics' : 'the pods';
}

/** "the pods (not permitted)" */
export function describeGap(gap: Gap, subject: Case): string {
  const why = { Forbidden: 'not permitted', NotInFiles: 'not in the files' }[gap.cause as string];
  return `${nameOfGap(gap, subject)} (${why ?? withoutPeriod(gap.message)})`;
}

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

/** Whether the count or its reason could be otherwise under a history that we cannot see. */
export function restsOnHistory({ trace, hpa, settings, now }: Case): boolean {
  const { settlement, current = 0 } = trace;
  if (!settlement) return false;
  const { recommended, stabilizedBy, desired, limitedBy } = settlement;
  const last = hpa.lastSync;
  const wanted = Math.min(Math.max(recommended, hpa.minReplicas), hpa.maxReplicas);
  if (wanted === current && desired === current) return false;
  const direction = wanted > current ? 'scaleUp' : 'scaleDown';
  if (stabilizedBy ?? windowOf(hpa, direction, settings) > 0) return true;
  if (hpa.behavior) {
    const sinceRescale = now - (last?.lastScaleTime ?? -Infinity);
    return (
      hpa.behavior[direction].selectPolicy !== 'Disabled' &&
      sinceRescale <= longestPeriod(hpa, direction)
    );
  }
  // Without `behavior` an unseen higher recommendation would raise the count further.
  const nothingHidden =
    last?.ableToScale?.reason === 'ReadyForNewScale' || windowOf(hpa, 'scaleDown', settings) === 0;
  return !limitedBy && !nothingHidden;
}
