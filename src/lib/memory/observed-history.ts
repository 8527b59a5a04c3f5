import {
  firstSyncHistory,
  longestPeriod,
  NO_HISTORY,
  withRecommendation,
  withRescale,
  type Dated,
  type History,
} from '../decision/history.ts';
import { windowOf, type Settings } from '../decision/settings.ts';
import type { Trace } from '../decision/trace.ts';
import type { Hpa } from '../kube/hpa.ts';
import type { LastSync } from '../kube/last-sync.ts';
import type { Subject } from '../snapshot/subject.ts';
import { SECOND } from '../util/time.ts';
import { decideCase, type DecidedCase } from './case.ts';
import { estimatedProposal, lastProposalBounds } from './from-status.ts';
import { inferHistory } from './inferred-history.ts';
import { movedInputs } from './moved-inputs.ts';
import { releaseOf } from './release.ts';

const isGuess = ({ notBefore, notAfter }: Dated): boolean => (notBefore ?? notAfter) !== undefined;

/**
 * Our copy of the controller's memory of one HPA. A recommendation enters it only once the status
 * shows that the controller saw the same inputs, since our polls and its syncs are out of phase.
 */
export class ObservedHistory {
  private history = NO_HISTORY;
  /** What the controller recommends at every sync for as long as its status stays the same. */
  private standing?: { replicas: number; since: number };
  /** Whatever the controller remembers from before this time, we did not see. */
  private blindUntil = -Infinity;
  private unsynced = false;

  constructor(private readonly settings: () => Settings) {}

  /** Adds what a single look can infer: at the start, after a gap, or after being proved wrong. */
  infer(subject: Subject, unheld: Trace, now: number): void {
    const { history, basis } = inferHistory(subject, unheld, this.settings(), now);
    this.standing = undefined;
    this.unsynced = basis === 'FirstSync';
    if (this.unsynced) return;
    this.blindUntil = now;
    const seen = this.history.recommendations.filter((entry) => !isGuess(entry));
    this.history = { ...history, recommendations: [...seen, ...history.recommendations] };
  }

  /** The next sync, exact where nothing that we missed can bear on it. */
  decide(subject: Subject, now: number, history = this.history): DecidedCase {
    const settings = this.settings();
    if (this.unsynced) return decideCase(subject, settings, now);
    const decided = decideCase(subject, settings, now, { history, basis: 'Inferred' });
    const { hpa, trace } = decided;
    const { current = 0, desired, settlement } = trace;
    const direction = (settlement?.recommended ?? 0) > current ? 'scaleUp' : 'scaleDown';
    const horizon = Math.max(
      windowOf(hpa, hpa.behavior ? direction : 'scaleDown', settings),
      longestPeriod(hpa, direction),
    );
    const release =
      desired === current ? releaseOf(trace, { hpa, current, history, settings, now }) : undefined;
    const sharp =
      release &&
      release.latest - release.earliest <= settings.syncPeriod + SECOND &&
      settlement?.stabilizedBy;
    if (now - this.blindUntil >= horizon || sharp) decided.known.basis = 'Observed';
    return decided;
  }

  /** The status changed at `at`. `traces` are decisions from the inputs that we saw around then. */
  synced(hpa: Hpa, at: number, traces: Trace[]): void {
    const last = hpa.lastSync;
    if (!last || last.rescaled || last.ableToScale?.reason === 'FailedGetScale') return;
    this.beginSync(hpa, last.currentReplicas, at);
    if (!last.recommended) return;
    const seen = traces
      .map((trace) => this.confirmed(hpa, trace, last))
      .find((replicas) => replicas !== undefined);
    const [least, most] = lastProposalBounds(hpa, last);
    if (seen === undefined && least !== most) this.blindUntil = at;

    this.recommend(
      hpa,
      seen ?? Math.max(least, estimatedProposal({ hpa, pods: [] }, last, this.settings())),
      at,
    );
    if (last.ableToScale?.reason === 'ReadyForNewScale' && least === most)
      this.history = this.withoutGuesses();
  }

  /** With the status unchanged and our inputs matching it, the controller is repeating itself. */
  reaffirm(hpa: Hpa, trace: Trace, now: number): void {
    const last = hpa.lastSync;
    const replicas =
      last?.recommended && !last.rescaled ? this.confirmed(hpa, trace, last) : undefined;
    if (replicas !== undefined) this.recommend(hpa, replicas, now);
  }

  /**
   * The HPA set the count to `to` at `at`. Returns our decision from the inputs it had, with the
   * windows allowed to be one period off; `to` only chooses among those, and may match none.
   */
  rescaled(candidates: [Subject, ...Subject[]], to: number, at: number): DecidedCase {
    const [first] = candidates;
    const { hpa } = first;
    const from = first.scale?.replicas ?? 0;
    const { syncPeriod } = this.settings();
    this.beginSync(hpa, from, at);
    let decided: DecidedCase | undefined;
    for (const history of [this.history, this.withoutGuesses()]) {
      for (const time of [at, at + syncPeriod, at - syncPeriod]) {
        decided ??= candidates
          .map((subject) => this.decide(subject, time, history))
          .find(({ trace }) => trace.desired === to);
      }
      if (decided) {
        this.history = history;
        break;
      }
    }
    decided = { ...(decided ?? this.decide(first, at)), now: at };
    const { settlement, desired } = decided.trace;
    if (desired !== to) {
      // What we remembered has just been disproved.
      this.blindUntil = at;
      this.history = {
        ...this.history,
        recommendations: [{ replicas: to, at, notBefore: at - syncPeriod }],
      };
    }
    if (settlement && desired === to) this.recommend(hpa, settlement.recommended, at);
    this.history = withRescale(this.history, to - from, { at }, hpa);
    return decided;
  }

  /** A sync with a new outcome dates the old one: it was last reached one period earlier. */
  private beginSync(hpa: Hpa, current: number, at: number): void {
    if (this.unsynced) this.history = firstSyncHistory(current, at);
    this.unsynced = false;
    if (this.standing) {
      const { replicas, since } = this.standing;
      const dated = { replicas, at: Math.max(since, at - this.settings().syncPeriod) };
      this.history = withRecommendation(this.history, dated, hpa, this.settings());
    }
    this.standing = undefined;
  }

  private recommend(hpa: Hpa, replicas: number, at: number): void {
    if (this.standing?.replicas !== replicas) this.standing = { replicas, since: at };
    this.history = withRecommendation(this.history, { replicas, at }, hpa, this.settings());
  }

  private confirmed(hpa: Hpa, trace: Trace, last: LastSync): number | undefined {
    const replicas = trace.settlement?.recommended;
    const [least, most] = lastProposalBounds(hpa, last);
    const fits = replicas !== undefined && replicas >= least && replicas <= most;
    return fits && movedInputs(hpa, trace, last).length === 0 ? replicas : undefined;
  }

  private withoutGuesses(): History {
    return {
      ...this.history,
      recommendations: this.history.recommendations.filter((entry) => !isGuess(entry)),
    };
  }
}
