import { remember } from '../decision/decide.ts';
import type { Dated, History } from '../decision/history.ts';
import { windowOf } from '../decision/settings.ts';
import { settle, type SyncContext } from '../decision/settle.ts';
import type { Trace } from '../decision/trace.ts';
import { SECOND } from '../util/time.ts';

/** When a window or rate limit lets the count move on, if the metrics stay as they are. */
export interface Release {
  earliest: number;
  latest: number;
  replicas: number;
}

const DIRECTIONS = ['scaleUp', 'scaleDown'] as const;

function redated(history: History, bound: 'notBefore' | 'notAfter'): History {
  const move = <T extends Dated>(entries: T[]): T[] =>
    entries.map((entry) => ({ ...entry, at: entry[bound] ?? entry.at }));
  return {
    recommendations: move(history.recommendations),
    scaleUp: move(history.scaleUp),
    scaleDown: move(history.scaleDown),
  };
}

/** The count can only start to move at a moment when an entry leaves a window or a period. */
function firstMove(recommended: number, sync: SyncContext) {
  const { hpa, history, settings, now, current } = sync;
  const windows = DIRECTIONS.map((direction) => windowOf(hpa, direction, settings));
  const policies = DIRECTIONS.flatMap((direction) => hpa.behavior?.[direction].policies ?? []);
  const expiries = [
    ...history.recommendations.flatMap(({ at }) => windows.map((window) => at + window)),
    ...[...history.scaleUp, ...history.scaleDown].flatMap(({ at }) =>
      policies.map(({ periodSeconds }) => at + periodSeconds * SECOND),
    ),
  ];
  for (const time of [now, ...expiries.filter((expiry) => expiry > now).sort((a, b) => a - b)]) {
    const { desired } = settle(recommended, { ...sync, now: time });
    if (desired !== current) return { time, replicas: desired };
  }
  return undefined;
}

export function releaseOf(trace: Trace, sync: SyncContext): Release | undefined {
  const { settlement } = trace;
  const { hpa, settings, now } = sync;
  if (!settlement || settlement.desired === settlement.recommended) return undefined;
  // The sync being explained happens within one period from now.
  const history = remember(sync.history, trace, hpa, settings, {
    at: now,
    notAfter: now + settings.syncPeriod,
  });
  const after = { ...sync, current: settlement.desired };
  const soonest = firstMove(settlement.recommended, {
    ...after,
    history: redated(history, 'notBefore'),
  });
  const latest = firstMove(settlement.recommended, {
    ...after,
    history: redated(history, 'notAfter'),
  });
  if (!soonest || !latest) return undefined;
  const likely = firstMove(settlement.recommended, { ...after, history }) ?? latest;
  return {
    earliest: Math.min(soonest.time, latest.time),
    latest: latest.time + settings.syncPeriod,
    replicas: likely.replicas,
  };
}
