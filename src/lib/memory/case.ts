import { conclude, decide } from '../decision/decide.ts';
import { NO_HISTORY } from '../decision/history.ts';
import type { Settings } from '../decision/settings.ts';
import type { Trace } from '../decision/trace.ts';
import type { ManagedFieldsEntry } from '../kube/objects/metadata.ts';
import type { Gap } from '../snapshot/gap.ts';
import type { Subject } from '../snapshot/subject.ts';
import { bestInput } from './from-status.ts';
import { inferHistory, type KnownHistory } from './inferred-history.ts';

/** An HPA's next sync, with what it was decided from. */
export interface DecidedCase extends Case {
  known: KnownHistory;
  /** Input that we lack and that bears on the decision. */
  gaps: Gap[];
}

/** Runs the decision on the best input there is. `observed` replaces the inferred history. */
export function decideCase(
  subject: Subject,
  settings: Settings,
  now: number,
  observed?: KnownHistory,
): DecidedCase {
  const { input, gaps } = bestInput(subject, settings);
  const current = input?.scale?.replicas;
  let trace: Trace | undefined = input && decide(input, settings, NO_HISTORY, now);
  const known = observed ?? inferHistory(subject, trace, settings, now);
  if (trace?.settlement && trace.leader) {
    const sync = {
      hpa: subject.hpa,
      current: current ?? 0,
      history: known.history,
      settings,
      now,
    };
    trace = conclude({ metrics: trace.metrics, leader: trace.leader }, sync);
  }
  const stoppedEarly = trace?.metrics.length === 0;
  const last = subject.hpa.lastSync;
  // A metric that we cannot read is only known to fail if the status says so.
  const statusHasVerdict =
    last?.recommended === true || last?.scalingActive?.reason?.startsWith('FailedGet') === true;
  if (!trace || (gaps.length > 0 && !stoppedEarly && !statusHasVerdict)) {
    trace = { reason: 'Undetermined', current, desired: current, conditions: {}, metrics: [] };
  }
  const bearing = stoppedEarly && !subject.targetGap ? [] : gaps;
  return { settings, now, trace, known, gaps: bearing, ...subject };
}

/** One HPA, and the decision that the controller is about to make for it. */
export interface Case extends Subject {
  settings: Settings;
  trace: Trace;
  now: number;
  witnessed?: Witnessed;
}

/** Overwrites that a watch saw happen, with the writer where the object names one. */
export interface Witnessed {
  writer?: ManagedFieldsEntry;
  times: number[];
}
