// What an explanation says of a sync that was rebuilt from scrapes.
import type { Settings } from '../../../decision/settings.ts';
import type { LastChange, RescaleInSpan } from '../../../explain/explanation.ts';
import { specChanges } from '../../../explain/text/spec-change.ts';
import { isResourceMetric } from '../../../kube/metric.ts';
import type { DecidedCase, Rebuilt } from '../../../memory/case.ts';
import type { Scraped, ScrapedPod } from '../../../snapshot/scraped.ts';
import type { Subject } from '../../../snapshot/subject.ts';
import { formatAge, formatDuration, toRfc3339 } from '../../../util/time.ts';
import { listOf } from '../../../util/words.ts';
import { UNABLE } from '../episode-text.ts';
import { notesOnScrapes } from '../from-scrapes.ts';
import type { Rescale } from '../past.ts';
import { causeText } from '../rescale-text.ts';
import type { FoundSync } from './find-sync.ts';
import { differFromTemplate, lacksRequests } from './pods.ts';
import { showsSharedMemory } from './shared-memory.ts';

function lastChangeOf(
  rescale: Rescale | undefined,
  settings: Settings,
  now: number,
): LastChange | null {
  if (!rescale) return null;
  const { time, from = null, to } = rescale;
  const cause = causeText(rescale, settings);
  return {
    time: toRfc3339(time),
    from,
    to,
    cause,
    text: `${from ?? '?'} to ${to}, about ${formatAge(time, now)} before: ${cause}`,
  };
}

function notesOnPods(pods: ScrapedPod[], { hpa, trace }: DecidedCase): string[] {
  if (pods.length === 0) return trace.current === 0 ? [] : ['It has no series of the pods.'];
  if (!trace.metrics.some((result) => result.pods)) return [];
  const hasUsage = pods.some(({ containers }) =>
    containers.some(({ usage }) => (usage.cpu ?? usage.memory) !== undefined),
  );
  const isByCadvisor = hasUsage && hpa.metrics.some(isResourceMetric);
  return [
    isByCadvisor
      ? "Each pod's share of the value is by cAdvisor."
      : "No pod's own value was kept, so each is given the average.",
    ...(lacksRequests(pods) ? ["The requests are today's."] : []),
    ...(pods.every(({ startedAt }) => startedAt === undefined)
      ? ["The pods' ages were not kept."]
      : []),
  ];
}

function contradictionOf(
  { trace }: DecidedCase,
  { frame, stayed, replicas }: FoundSync,
): Rebuilt['contradiction'] {
  if (frame.isStuck) return { lead: 'Stuck:', rest: UNABLE };
  const { desired = replicas } = trace;
  if (!stayed || desired === replicas) return undefined;
  const rest = `it stayed at ${replicas}, though the scraped values and today's behavior lead to ${desired}`;
  return { lead: 'Unexplained:', rest };
}

export function accountOf(
  today: Subject,
  decided: DecidedCase,
  sync: FoundSync,
  scraped: Scraped,
  pods: ScrapedPod[],
  source: string,
): Rebuilt {
  const { frame, rescale, lastChange } = sync;
  const outcome = rescale
    ? `set ${rescale.to}, as the scrape at ${toRfc3339(rescale.time)} shows`
    : `had desired ${frame.desired} at that scrape`;
  return {
    notes: [
      `Rebuilt from Prometheus at ${source}, scraped every ${formatDuration(scraped.interval)}.`,
      ...notesOnScrapes(scraped),
      ...notesOnPods(pods, decided),
      ...(scraped.missing.length > 0
        ? [`Missing: ${listOf(scraped.missing.toSorted(), Infinity)}.`]
        : []),
    ],
    controller: `${outcome}; not checked, since this answer rests on the same scrapes`,
    contradiction: contradictionOf(decided, sync),
    isOutdated:
      specChanges(frame.hpa, today.hpa).length > 0 ||
      differFromTemplate(pods, today.workload?.spec?.template?.spec),
    replicasToday: today.scale?.replicas,
    sharesMemory: showsSharedMemory(scraped),
    lastChange: lastChangeOf(lastChange, decided.settings, decided.now),
  };
}

export function rescalesOf({ rescales, rescale: shown }: FoundSync): RescaleInSpan[] {
  return rescales.map((rescale) => {
    const { time, from = 0, to, by, basis } = rescale;
    return { time: toRfc3339(time), from, to, by, basis, explained: rescale === shown };
  });
}
