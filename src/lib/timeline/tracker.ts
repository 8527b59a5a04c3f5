import { NO_HISTORY } from '../decision/history.ts';
import type { Settings } from '../decision/settings.ts';
import { explain } from '../explain/explain.ts';
import type { Explanation } from '../explain/explanation.ts';
import type { Hpa } from '../kube/hpa.ts';
import { metricQuery } from '../kube/metric.ts';
import type { ManagedFieldsEntry } from '../kube/objects/metadata.ts';
import { isHpaManager, writerText } from '../kube/writers.ts';
import { decideCase, type DecidedCase } from '../memory/case.ts';
import { ObservedHistory } from '../memory/observed-history.ts';
import type { Subject } from '../snapshot/subject.ts';
import { formatDuration, SECOND, toRfc3339 } from '../util/time.ts';
import type { PlainEvent, WatchEvent } from './events.ts';
import { flapping, recent, witnessedOverwrites, type CountChange } from './patterns.ts';

/** Points kept for the charts. */
const SERIES_LENGTH = 160;
/** A predicted rescale is overdue after this many periods. */
const OVERDUE_PERIODS = 2.5;

export interface Move {
  at: number;
  from: number;
  to: number;
  /** The owner of the count just after the write. */
  writer?: ManagedFieldsEntry;
  /** The HPA's surroundings just before it. */
  before: Subject;
  duringGap: boolean;
}

export interface Point {
  time: number;
  replicas: number;
  /** Each metric's level over its target. */
  ratios: (number | undefined)[];
}

/** Follows one HPA: takes what happened since the last poll, and says what matters. */
export class Tracker {
  readonly series: Point[] = [];
  /** The next sync as of the last poll. */
  decided?: DecidedCase;
  /** The decision behind the HPA's latest rescale. */
  lastRescale?: DecidedCase;
  private readonly history: ObservedHistory;
  private happenings: (Move | { at: number; status: Hpa })[] = [];
  private changes: CountChange[] = [];
  /** The metrics of the last two polls, newest first. */
  private polls: ReturnType<typeof readingsIn>[] = [];
  private needsInference = true;
  private said = { decision: '', deadline: 0, findings: [] as string[], flapping: false };
  private movingSince?: number;

  constructor(
    readonly identity: { namespace: string; name: string },
    private readonly settings: () => Settings,
    private readonly kubectlFlags?: string[],
  ) {
    this.history = new ObservedHistory(settings);
  }

  note(happening: Move | { at: number; status: Hpa }): void {
    this.happenings.push(happening);
  }

  lostTrack(): void {
    this.needsInference = true;
  }

  /** The next sync as of `now`, by the history observed so far. */
  decide(subject: Subject, now: number): DecidedCase {
    return Object.assign(this.history.decide(subject, now), {
      witnessed: witnessedOverwrites(this.changes),
    });
  }

  event(type: PlainEvent['type'], time: number, message: string): PlainEvent {
    return { ...this.stamp(time), type, message };
  }

  /** What happened after `asked`, when this poll began, waits for one that can have seen its cause. */
  poll(subject: Subject, now: number, asked: number): WatchEvent[] {
    const late = this.happenings.filter(({ at }) => at > asked);
    if (late.some((happening) => !('status' in happening))) return [];
    const unheld = decideCase(subject, this.settings(), now, {
      history: NO_HISTORY,
      basis: 'Observed',
    }).trace;
    const traces = this.decided ? [unheld, this.decided.trace] : [unheld];
    const events = this.happenings
      .splice(0, this.happenings.length - late.length)
      .flatMap((happening) => {
        if (!('status' in happening)) return this.moved(happening, subject);
        if (!this.needsInference) this.history.synced(happening.status, happening.at, traces);
        return [];
      });
    if (this.needsInference) this.history.infer(subject, unheld, now);
    this.needsInference = false;
    if (late.length === 0) this.history.reaffirm(subject.hpa, unheld, now);
    this.polls = [readingsIn(subject), ...this.polls.slice(0, 1)];
    this.changes = recent(this.changes, now);
    const decided = (this.decided = this.decide(subject, now));
    this.plot(decided);
    // Right after a rescale the pods have not caught up, and no sync will see this state.
    const settling =
      this.changes.at(-1)?.byHpa &&
      now - (this.changes.at(-1)?.at ?? 0) < this.settings().syncPeriod / 2;
    return [...events, ...this.announce(decided, settling), ...this.checkOverdue(decided)];
  }

  private stamp(time: number) {
    return { time: toRfc3339(time), ...this.identity };
  }

  private plot({ trace, now }: DecidedCase): void {
    const previous = this.series.at(-1);
    if (previous && now - previous.time < this.settings().syncPeriod / 2) this.series.pop();
    this.series.push({
      time: now,
      replicas: trace.current ?? 0,
      ratios: trace.metrics.map(({ proposal }) => proposal?.first.ratio),
    });
    if (this.series.length > SERIES_LENGTH) this.series.shift();
  }

  private moved({ at, from, to, writer, before, duringGap }: Move, subject: Subject): WatchEvent[] {
    const last = subject.hpa.lastSync;
    // Some kinds record no manager for a write to /scale; then only the status can claim it.
    const byHpa = writer
      ? isHpaManager(writer, subject.hpa)
      : Boolean(last?.rescaled) && last?.desiredReplicas === to;
    const who = byHpa ? 'the HPA' : writer ? writerText(writer) : 'an unknown writer';
    const by = byHpa ? 'hpa' : (writer?.manager ?? 'unknown');
    const message = `${from} to ${to} by ${who}${duringGap ? ', while disconnected' : ''}`;
    const rescaled = {
      ...this.stamp(at),
      type: 'Rescaled',
      message,
      from,
      to,
      by,
      duringGap,
    } as const;
    this.movingSince = undefined;
    this.changes.push({ at, from, to, byHpa, writer });
    if (!byHpa || duringGap || this.needsInference) return [rescaled];

    // The metrics that the controller had are those of the poll just made, or of one just before.
    const fresh = {
      ...before,
      podMetrics: before.podMetrics.map(
        (old) => subject.store.get('podMetrics', old.metadata.namespace, old.metadata.name) ?? old,
      ),
    };
    const withNewPods = { ...fresh, podMetrics: subject.podMetrics };
    const earlier = this.polls.map((readings) => ({ ...before, ...readings }));
    const decided = this.history.rescaled([fresh, withNewPods, ...earlier], to, at);
    const predicted = decided.trace.desired === to;
    this.lastRescale = decided;
    const flaps = flapping(recent(this.changes, at));
    const startsFlapping = flaps !== undefined && !this.said.flapping;
    this.said.flapping = flaps !== undefined;
    const surprise = `The controller set ${to}, where our decision was ${decided.trace.desired ?? 'none'}. It saw other inputs, or runs with other flags (see --downscale-stabilization, --sync-period, --tolerance).`;
    return [
      ...(predicted
        ? this.announce(
            Object.assign(decided, { witnessed: witnessedOverwrites(this.changes) }),
            false,
          )
        : []),
      { ...rescaled, predicted },
      ...(predicted ? [] : [this.event('Unexpected', at, surprise)]),
      ...(startsFlapping ? [this.event('Flapping', at, flaps)] : []),
    ];
  }

  /** A decision is news when its count, reason or certainty changes, or its countdown jumps. */
  private announce(decided: DecidedCase, findingsOnly = false): WatchEvent[] {
    const { reason, currentReplicas, desiredReplicas, certainty, heldUntil, findings } = explain(
      decided,
      { brief: true, kubectlFlags: this.kubectlFlags },
    );
    const decision = [reason, currentReplicas, desiredReplicas, certainty].join();
    const deadline = heldUntil ? Date.parse(heldUntil.latest) : 0;
    const postponed =
      desiredReplicas === currentReplicas &&
      Math.abs(deadline - this.said.deadline) > 2 * this.settings().syncPeriod + SECOND;
    const serious = findings.filter(({ severity }) => severity === 'error');
    const keys = serious.map(({ code, actor }) => `${code} ${actor}`);
    const events: WatchEvent[] = serious
      .filter((_, index) => !this.said.findings.includes(keys[index] ?? ''))
      .map((finding) => ({
        ...this.stamp(decided.now),
        type: 'Finding',
        message: `${finding.code}: ${finding.message}`,
        finding,
      }));
    this.said.findings = keys;
    if (findingsOnly || (decision === this.said.decision && !postponed)) return events;
    Object.assign(this.said, { decision, deadline });
    const explanation = explain(decided, { kubectlFlags: this.kubectlFlags });
    return [
      {
        ...this.stamp(decided.now),
        type: 'Decision',
        message: decisionLine(explanation),
        explanation,
      },
      ...events,
    ];
  }

  private checkOverdue({ trace: { current, desired }, now }: DecidedCase): WatchEvent[] {
    if (desired === current) {
      this.movingSince = undefined;
      return [];
    }
    const waited = now - (this.movingSince ??= now);
    if (waited <= OVERDUE_PERIODS * this.settings().syncPeriod + SECOND) return [];
    this.movingSince = Infinity;
    this.needsInference = true;
    return [
      this.event(
        'Unexpected',
        now,
        `The controller has not scaled to ${desired ?? '?'} as predicted ${formatDuration(waited)} ago. It may have restarted or stalled, or run with other flags.`,
      ),
    ];
  }
}

function readingsIn({
  hpa,
  scale,
  store,
  podMetrics,
}: Subject): Pick<Subject, 'podMetrics' | 'metricValues'> {
  const queries = hpa.metrics.map((metric) => metricQuery(metric, scale?.selector ?? ''));
  return {
    podMetrics,
    metricValues: new Map(
      queries.map((query) => [query, store.get('metricValues', hpa.namespace, query)]),
    ),
  };
}

function decisionLine({ summary, heldUntil, nextChange, certainty, action }: Explanation): string {
  const countdown = heldUntil && nextChange && action === 'Hold' ? ` Next: ${nextChange}.` : '';
  return `${summary}${countdown}${certainty === 'Inferred' ? ' (Inferred)' : ''}`;
}
